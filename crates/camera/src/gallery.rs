//! The fruits' pictures, which are read when they are first seen and kept in bounded memory.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ecotone_contract::internal::{Asset, Scenery};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    colour::{hex, pack},
    decode::{Image, read_file},
    texture::Texture,
};

/// The side of the pictures on each shelf, and how many it holds: about 2, 2 and 7 MB. A view of an orchard has
/// hundreds of small fruits and few large ones.
const SHELVES: [(usize, usize); 3] = [(16, 1200), (64, 96), (256, 20)];
const MAX_FILE: usize = 64 << 20;

/// A set of pictures, and a file of it.
type Key = (usize, usize);

pub(crate) struct Gallery {
    store: Mutex<Store>,
    orange: Arc<Texture>,
}

#[derive(Default)]
struct Store {
    /// Each picture comes with the time of its last use.
    shelves: [FxHashMap<Key, (Arc<Texture>, u64)>; 3],
    broken: FxHashSet<Key>,
    clock: u64,
}

impl Gallery {
    pub(crate) fn new() -> Self {
        Self { store: Mutex::default(), orange: Arc::new(Texture::plain(pack(hex(0xf58a14)))) }
    }

    /// A picture that is sharp across this many pixels, or plain orange if there is none.
    pub(crate) fn get(&self, scenery: &Scenery, key: Option<Key>, pixels: f32) -> Arc<Texture> {
        let shelf = SHELVES.iter().position(|&(side, _)| pixels <= side as f32).unwrap_or(SHELVES.len() - 1);
        key.and_then(|key| self.find(scenery, key, shelf)).unwrap_or_else(|| self.orange.clone())
    }

    fn find(&self, scenery: &Scenery, key: Key, shelf: usize) -> Option<Arc<Texture>> {
        let mut store = self.lock();
        if let Some(texture) = store.take(key, shelf) {
            return Some(texture);
        }
        if store.broken.contains(&key) {
            return None;
        }
        // Other cameras go on while this one reads.
        drop(store);
        let asset = &scenery.picture_sets[key.0].files[key.1];
        match read(asset) {
            Ok(texture) => {
                let mut store = self.lock();
                store.put(key, shelf, &texture);
                store.take(key, shelf)
            }
            Err(cause) => {
                if self.lock().broken.insert(key) {
                    tracing::warn!(
                        "cannot read the picture {}, so its fruits are plain: {cause}",
                        asset.path().display()
                    );
                }
                None
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, Store> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store {
    fn take(&mut self, key: Key, shelf: usize) -> Option<Arc<Texture>> {
        self.clock += 1;
        let (texture, used) = self.shelves[shelf].get_mut(&key)?;
        *used = self.clock;
        Some(texture.clone())
    }

    /// Puts it on the shelf that is wanted, on those for smaller pictures, and on any other that has room.
    fn put(&mut self, key: Key, wanted: usize, texture: &Texture) {
        for (place, (shelf, (side, capacity))) in self.shelves.iter_mut().zip(SHELVES).enumerate() {
            if shelf.len() >= capacity {
                if place > wanted || shelf.contains_key(&key) {
                    continue;
                }
                let oldest = shelf.iter().min_by_key(|(key, (_, used))| (*used, **key)).map(|(key, _)| *key);
                shelf.retain(|key, _| Some(*key) != oldest);
            }
            shelf.insert(key, (Arc::new(texture.shrunk(side)), self.clock));
        }
    }
}

fn read(asset: &Asset) -> Result<Texture, String> {
    let image = match asset {
        Asset::File(path) => Image::decode(&read_file(path, MAX_FILE)?),
        Asset::Embedded(_, bytes) => Image::decode(bytes),
    };
    Ok(Texture::square(&image?, SHELVES[SHELVES.len() - 1].0))
}

#[cfg(test)]
mod tests {
    use super::{SHELVES, Store, Texture};

    #[test]
    fn full_shelves_drop_what_was_used_least_lately() {
        let mut store = Store::default();
        for file in 0..2000 {
            store.put((0, file), 2, &Texture::plain(0));
            assert!(store.take((0, 0), 2).is_some());
        }
        assert_eq!(store.shelves.each_ref().map(|shelf| shelf.len()), SHELVES.map(|(_, capacity)| capacity));
        assert!(store.take((0, 1), 2).is_none() && store.take((0, 1999), 2).is_some());
    }
}
