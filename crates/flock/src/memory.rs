//! Asking for memory before it is needed, since an allocation that fails aborts the process.

/// Whether the allocator would grant so many more bytes. None is touched, so asking takes no time.
pub fn can_allocate(bytes: u64) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_granted = usize::try_from(bytes).is_ok_and(|bytes| trial.try_reserve_exact(bytes).is_ok());
    // The optimiser would otherwise drop the allocation, and take it for granted.
    std::hint::black_box(&trial);
    is_granted
}
