//! Rewrites logs and checkpoints with good checksums, from `docs/formats.md` alone, and gives every reader the result.

use std::{fs, path::Path};

use ecotone_agent_runtime::Minds;
use ecotone_contract::{AgentId, Host};
use ecotone_lab::internal::RestoredWorld;
use ecotone_recording::Recording;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A file's first line, and its frames' payloads.
pub fn unframe(path: &Path) -> (Vec<u8>, Vec<Vec<u8>>) {
    let bytes = fs::read(path).unwrap();
    let (line, mut rest) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap() + 1);
    let mut payloads = Vec::new();
    while let Some(header) = rest.split_off(..20) {
        let length = u64::from_le_bytes(header[..8].try_into().unwrap());
        payloads.push(rest.split_off(..length as usize).unwrap().into());
    }
    (line.into(), payloads)
}

pub fn reframe(path: &Path, mut bytes: Vec<u8>, payloads: &[Vec<u8>]) {
    for payload in payloads {
        let fields = [payload.len() as u64, xxh3_64(payload)].map(u64::to_le_bytes).concat();
        let check = xxh3_64_with_seed(&fields, bytes.len() as u64) as u32;
        bytes.extend([&fields, &check.to_le_bytes()[..], payload].concat());
    }
    fs::write(path, bytes).unwrap();
}

/// Forks at a checkpoint and runs on. Returns whether that worked.
pub fn fork_and_run(recording: &Recording, tick: u64) -> bool {
    let Ok(RestoredWorld { mut world, memories, .. }) = RestoredWorld::fork(recording, tick, &[], None)
    else {
        return false;
    };
    let host = Minds::built_in().host(&world.info()).unwrap();
    for (agent, species, memory) in memories.iter() {
        host.take_over(*agent, *species, memory);
    }
    world.assign(|_, _, _| Default::default());
    (0..12).all(|_| world.advance(&host).is_ok()) && world.snapshot().is_ok()
}

/// Returns how many of the readers had no complaint.
pub fn read_every_way(recording: &Recording, agent: u64, tick: u64) -> usize {
    let results = [
        ecotone_lab::replay(recording.folder(), |_, _| ()).is_ok(),
        ecotone_lab::life(recording, AgentId(agent)).is_ok(),
        ecotone_lab::decision(recording, AgentId(agent), tick).is_ok(),
        fork_and_run(recording, tick),
    ];
    results.into_iter().filter(|&is_ok| is_ok).count()
}
