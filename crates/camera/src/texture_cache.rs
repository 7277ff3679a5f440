//! The fruits' pictures, which are read when they are first seen and kept in bounded memory.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ecotone_contract::internal::{Asset, Scenery};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    colour::{hex, pack},
    decode::{Image, read_file},
    texture::Texture,
};

/// The side of the textures in each tier, and how many the tier holds: about 2, 2 and 7 MB. A view of an orchard has
/// hundreds of small fruits and few large ones.
const TIERS: [(usize, usize); 3] = [(16, 1200), (64, 96), (256, 20)];
const MAX_FILE_BYTES: usize = 64 << 20;

/// The index of a set of pictures, and of a file in it.
type Key = (usize, usize);

pub(crate) struct FruitTextureCache {
    state: Mutex<CacheState>,
    orange: Arc<Texture>,
}

#[derive(Default)]
struct CacheState {
    /// Each picture comes with the time of its last use.
    tiers: [FxHashMap<Key, (Arc<Texture>, u64)>; 3],
    broken: FxHashSet<Key>,
    clock: u64,
}

impl FruitTextureCache {
    pub(crate) fn new() -> Self {
        Self { state: Mutex::default(), orange: Arc::new(Texture::plain(pack(hex(0xf58a14)))) }
    }

    /// A picture that is sharp across this many pixels, or plain orange if there is none.
    pub(crate) fn get(&self, scenery: &Scenery, key: Option<Key>, pixels: f32) -> Arc<Texture> {
        let tier = TIERS.iter().position(|&(side, _)| pixels <= side as f32).unwrap_or(TIERS.len() - 1);
        key.and_then(|key| self.find(scenery, key, tier)).unwrap_or_else(|| self.orange.clone())
    }

    fn find(&self, scenery: &Scenery, key: Key, tier: usize) -> Option<Arc<Texture>> {
        let mut state = self.lock();
        if let Some(texture) = state.get(key, tier) {
            return Some(texture);
        }
        if state.broken.contains(&key) {
            return None;
        }
        // Other cameras go on while this one reads.
        drop(state);
        let asset = &scenery.picture_sets[key.0].files[key.1];
        match read(asset) {
            Ok(texture) => {
                let mut state = self.lock();
                state.insert(key, tier, &texture);
                state.get(key, tier)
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

    fn lock(&self) -> MutexGuard<'_, CacheState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl CacheState {
    fn get(&mut self, key: Key, tier: usize) -> Option<Arc<Texture>> {
        self.clock += 1;
        let (texture, used) = self.tiers[tier].get_mut(&key)?;
        *used = self.clock;
        Some(texture.clone())
    }

    /// Inserts the texture in the wanted tier, in those for smaller textures, and in any other that has room. A full
    /// tier drops its least recently used.
    fn insert(&mut self, key: Key, wanted: usize, texture: &Texture) {
        for (index, (tier, (side, capacity))) in self.tiers.iter_mut().zip(TIERS).enumerate() {
            if tier.len() >= capacity {
                if index > wanted || tier.contains_key(&key) {
                    continue;
                }
                let oldest = tier.iter().min_by_key(|(key, (_, used))| (*used, **key)).map(|(key, _)| *key);
                tier.retain(|key, _| Some(*key) != oldest);
            }
            tier.insert(key, (Arc::new(texture.shrunk(side)), self.clock));
        }
    }
}

fn read(asset: &Asset) -> Result<Texture, String> {
    let image = match asset {
        Asset::File(path) => Image::decode(&read_file(path, MAX_FILE_BYTES)?),
        Asset::Embedded(_, bytes) => Image::decode(bytes),
    };
    Ok(Texture::square(&image?, TIERS[TIERS.len() - 1].0))
}

#[cfg(test)]
mod tests {
    use super::{CacheState, TIERS, Texture};

    #[test]
    fn a_full_tier_drops_its_least_recently_used() {
        let mut state = CacheState::default();
        for file in 0..2000 {
            state.insert((0, file), 2, &Texture::plain(0));
            assert!(state.get((0, 0), 2).is_some());
        }
        assert_eq!(state.tiers.each_ref().map(|tier| tier.len()), TIERS.map(|(_, capacity)| capacity));
        assert!(state.get((0, 1), 2).is_none() && state.get((0, 1999), 2).is_some());
    }
}
