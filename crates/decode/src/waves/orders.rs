//! What the rare tokens of a round tell the traced slots.

use wavetap_core::Cycle;

use crate::scan::{Rare, Turn};

pub struct Order<A> {
    pub turn: Turn,
    pub time: Cycle,
    pub action: A,
    slots: u64,
}

pub struct Orders<A> {
    orders: Vec<Order<A>>,
    /// A bit for each slot that has an order of its own.
    pub addressed: u64,
}

impl<A> Default for Orders<A> {
    fn default() -> Self {
        Self { orders: Vec::new(), addressed: 0 }
    }
}

impl<A> Orders<A> {
    pub fn clear(&mut self) {
        self.orders.clear();
        self.addressed = 0;
    }

    pub fn give(&mut self, token: &Rare, slot: usize, action: A) {
        self.addressed |= 1 << slot;
        self.orders.push(Order { turn: token.turn, time: token.time, action, slots: 1 << slot });
    }

    /// A slot that has neither a wave nor tokens may miss it.
    pub fn give_to_all(&mut self, token: &Rare, action: A) {
        self.orders.push(Order { turn: token.turn, time: token.time, action, slots: u64::MAX });
    }

    pub fn of(&self, slot: usize) -> impl Iterator<Item = &Order<A>> {
        self.orders.iter().filter(move |order| order.slots >> slot & 1 == 1)
    }
}
