//! Parallel work whose results are too large to be kept all at once.

use std::slice::Chunks;
use std::vec;

use rayon::prelude::*;

/// More evens out jobs of different length, and takes more memory.
const JOBS_PER_THREAD: usize = 4;
const MOST_JOBS: usize = 64;

/// The results of `work` in the order of the jobs, made a batch at a time when they are asked for.
pub struct Batches<'a, J, T, W> {
    jobs: Chunks<'a, J>,
    work: W,
    ready: vec::IntoIter<T>,
    left: usize,
}

impl<'a, J: Sync, T: Send, W: Fn(&J) -> T + Sync> Batches<'a, J, T, W> {
    pub fn new(jobs: &'a [J], work: W) -> Self {
        let size = (JOBS_PER_THREAD * rayon::current_num_threads()).min(MOST_JOBS);
        Self { jobs: jobs.chunks(size), work, ready: Vec::new().into_iter(), left: jobs.len() }
    }
}

impl<J: Sync, T: Send, W: Fn(&J) -> T + Sync> Iterator for Batches<'_, J, T, W> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        if self.ready.len() == 0 {
            let results: Vec<T> = self.jobs.next()?.par_iter().with_max_len(1).map(&self.work).collect();
            self.ready = results.into_iter();
        }
        self.left -= 1;
        self.ready.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<J: Sync, T: Send, W: Fn(&J) -> T + Sync> ExactSizeIterator for Batches<'_, J, T, W> {}
