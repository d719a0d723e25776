//! Which entries a reader holds, and under which ids.

use std::hash::Hash;
use std::rc::Rc;

use foldhash::HashMap;

/// As in Graal's writer: after this many, each new entry takes the id of the oldest.
const CAPACITY: usize = 8000;

/// Texts are kept apart from the other keys, so that looking one up allocates nothing.
pub(crate) enum Slot<K> {
    Text(Rc<str>),
    Other(Rc<K>),
}

pub(crate) struct Pool<K> {
    texts: HashMap<Rc<str>, u16>,
    others: HashMap<Rc<K>, u16>,
    slots: Vec<Option<Slot<K>>>,
    defined: usize,
}

impl<K: Eq + Hash> Pool<K> {
    pub fn new() -> Self {
        let slots = std::iter::repeat_with(|| None).take(CAPACITY).collect();
        Self { texts: HashMap::default(), others: HashMap::default(), slots, defined: 0 }
    }

    pub fn find_text(&self, text: &str) -> Option<u16> {
        self.texts.get(text).copied()
    }

    pub fn find(&self, key: &K) -> Option<u16> {
        self.others.get(key).copied()
    }

    /// How many entries have been added so far.
    pub fn defined(&self) -> usize {
        self.defined
    }

    /// Gives an entry its id.
    pub fn add(&mut self, slot: Slot<K>) -> u16 {
        let id = (self.defined % CAPACITY) as u16;
        self.defined += 1;
        self.evict(id);
        match &slot {
            Slot::Text(text) => self.texts.insert(text.clone(), id),
            Slot::Other(key) => self.others.insert(key.clone(), id),
        };
        self.slots[usize::from(id)] = Some(slot);
        id
    }

    /// Ends the entry that was added when `defined` others had been. A reader stores it only now,
    /// over any of its own parts that has come round to the same id.
    pub fn complete(&mut self, defined: usize) {
        if self.defined - defined > CAPACITY {
            self.evict((defined % CAPACITY) as u16);
        }
    }

    fn evict(&mut self, id: u16) {
        match self.slots[usize::from(id)].take() {
            Some(Slot::Text(text)) => self.texts.remove(&text),
            Some(Slot::Other(key)) => self.others.remove(&key),
            None => None,
        };
    }
}
