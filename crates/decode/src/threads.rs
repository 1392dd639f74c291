//! Shares jobs out among threads.

use std::sync::{Mutex, PoisonError};

use tracing::trace_span;

/// The threads that work on one trace: the calling one alone, or those of rayon's current pool.
///
/// The scaling benchmark times its `tracing` spans, `parallel` and `job`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Threads(usize);

impl Threads {
    /// The calling thread.
    pub const ONE: Self = Self(1);

    pub(crate) fn of_pool() -> Self {
        Self(rayon::current_num_threads())
    }

    /// No more than `most` of them, but one at least.
    #[must_use]
    pub fn at_most(self, most: usize) -> Self {
        Self(self.0.min(most).max(1))
    }

    /// Does all the jobs, in any order.
    pub fn each<J: Send>(self, jobs: Vec<J>, work: impl Fn(J) + Sync) {
        self.each_with(&mut Vec::new(), jobs, |(), job| work(job));
    }

    /// The same, and each thread has one of `tables` to itself. The list grows to the number of threads used.
    ///
    /// Which jobs share a table is left to chance, so tables suit sums.
    pub fn each_with<T: Default + Send, J: Send>(
        self,
        tables: &mut Vec<T>,
        jobs: Vec<J>,
        work: impl Fn(&mut T, J) + Sync,
    ) {
        let (_parallel, count) = (trace_span!("parallel").entered(), self.0.min(jobs.len()));
        tables.resize_with(tables.len().max(count), T::default);
        let jobs = Mutex::new(jobs.into_iter());
        // Working from both ends, two threads tend to get the jobs whose data they had before.
        let serve = |number: usize, table: &mut T| {
            let next = || {
                let mut jobs = jobs.lock().unwrap_or_else(PoisonError::into_inner);
                if number.is_multiple_of(2) { jobs.next() } else { jobs.next_back() }
            };
            std::iter::from_fn(next).for_each(|job| trace_span!("job").in_scope(|| work(table, job)));
        };
        match &mut tables[..count] {
            [] => {}
            [only] => serve(0, only),
            [first, others @ ..] => rayon::in_place_scope(|scope| {
                let (serve, own) = (&serve, rayon::current_thread_index().unwrap_or(0));
                for (step, table) in (1..).zip(others) {
                    scope.spawn(move |_| serve(own + step, table));
                }
                serve(own, first);
            }),
        }
    }
}
