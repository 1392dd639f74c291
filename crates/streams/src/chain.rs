//! A list that only grows, so that it can be read without a lock while others add to it.

use std::iter;
use std::sync::OnceLock;

pub(crate) struct Chain<T>(OnceLock<Box<(T, Chain<T>)>>);

impl<T> Chain<T> {
    pub(crate) const fn new() -> Self {
        Self(OnceLock::new())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &T> {
        iter::successors(self.0.get(), |link| link.1.0.get()).map(|link| &link.0)
    }

    /// The first item that is `wanted`. If there is none, `make` adds it, once among all threads.
    pub(crate) fn find_or_push(&self, wanted: impl Fn(&T) -> bool, make: impl Fn() -> T) -> &T {
        let mut chain = self;
        loop {
            let (item, rest) = &**chain.0.get_or_init(|| Box::new((make(), Self::new())));
            if wanted(item) {
                return item;
            }
            chain = rest;
        }
    }
}

impl<T> Drop for Chain<T> {
    /// Unlinks in a loop, as recursion could exhaust the stack.
    fn drop(&mut self) {
        let mut next = self.0.take();
        while let Some(mut link) = next {
            next = link.1.0.take();
        }
    }
}
