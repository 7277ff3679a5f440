//! The thread that puts a recording on disk, so that a tick waits for no write unless the disk cannot keep up.
//!
//! Each file is made safe before anything that depends on it gets its name. So after a crash the folder holds whole
//! segments, of which only the last can have a torn tail.

use std::{
    collections::VecDeque,
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    sync::{
        Arc, Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crate::{
    RecordingError,
    frames::{self, write_frame},
    recording::Files,
    tables,
};

/// What is queued is written this often, which is how far a reader of a live run lags.
const WRITE_INTERVAL: Duration = Duration::from_millis(25);
/// And made safe this often, in one group.
const SYNC_INTERVAL: Duration = Duration::from_millis(250);
/// With so much queued, the world waits for the disk.
const MOST_QUEUED_BYTES: usize = 32 << 20;
/// Whatever the budget. Clients' memories for the last checkpoint may not have come yet.
const FEWEST_SEGMENTS: usize = 2;

pub(crate) enum Job {
    /// A page, and the tick that it leads to.
    Page(Vec<u8>, u64),
    /// For each of [`tables::FILES`].
    Rows(Vec<Vec<u8>>),
    Segment(Segment),
}

pub(crate) struct Segment {
    pub tick: u64,
    pub checkpoint: Vec<u8>,
    /// The first page of its log.
    pub head: Vec<u8>,
}

/// A file that is appended to.
struct Tail {
    path: PathBuf,
    file: BufWriter<File>,
    length: u64,
    is_safe: bool,
}

impl Tail {
    fn open(path: PathBuf) -> Result<Self, RecordingError> {
        let file = File::options().append(true).create(true).open(&path);
        let opened = file.and_then(|file| Ok((file.metadata()?.len(), file)));
        let (length, file) = opened.map_err(|error| RecordingError::writing(&path, error))?;
        Ok(Self { path, file: BufWriter::with_capacity(1 << 16, file), length, is_safe: false })
    }

    fn with(
        &mut self,
        work: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), RecordingError> {
        work(&mut self.file).map_err(|error| RecordingError::writing(&self.path, error))
    }

    fn sync(&mut self) -> Result<(), RecordingError> {
        if std::mem::replace(&mut self.is_safe, true) {
            return Ok(());
        }
        self.with(|file| file.flush().and_then(|()| file.get_ref().sync_data()))
    }
}

/// Writes a whole file under another name, makes it safe, and then gives it its own.
pub(crate) fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<(), RecordingError> {
    let draft = path.with_added_extension("new");
    let written = File::create(&draft).and_then(|mut file| write(&mut file).and_then(|()| file.sync_data()));
    let renamed = written.and_then(|()| fs::rename(&draft, path));
    renamed
        .map_err(|error| RecordingError::writing(path, error))
        .inspect_err(|_| _ = fs::remove_file(&draft))?;
    // Not every system lets a folder be opened, and those do not need it.
    _ = path.parent().map(|folder| File::open(folder).and_then(|folder| folder.sync_all()));
    Ok(())
}

pub(crate) fn write_segment(
    files: &Files,
    Segment { tick, checkpoint, head }: &Segment,
) -> Result<(), RecordingError> {
    let parts =
        [(files.checkpoint(*tick), frames::CHECKPOINT, checkpoint), (files.log(*tick), frames::LOG, head)];
    parts.into_iter().try_for_each(|(path, first_line, payload)| {
        write_whole(&path, |file| {
            file.write_all(first_line.as_bytes())?;
            write_frame(file, first_line.len() as u64, payload).map(drop)
        })
    })
}

/// The open files of a recording.
struct Disk {
    files: Files,
    tables: Vec<Tail>,
    log: Tail,
    /// The ticks of the segments, and the sizes of all but the last.
    segments: VecDeque<(u64, u64)>,
    keep_bytes: Option<u64>,
    /// The tick that the pages written so far lead to.
    tick: u64,
}

impl Disk {
    fn work(&mut self, job: Job) -> Result<(), RecordingError> {
        match job {
            Job::Page(page, tick) => {
                let mut length = self.log.length;
                self.log.with(|file| write_frame(file, length, &page).map(|end| length = end))?;
                (self.log.length, self.log.is_safe, self.tick) = (length, false, tick);
            }
            Job::Rows(all) => {
                for (table, rows) in self.tables.iter_mut().zip(all).filter(|(_, rows)| !rows.is_empty()) {
                    table.is_safe = false;
                    table.with(|file| file.write_all(&rows).and_then(|()| file.flush()))?;
                }
            }
            Job::Segment(segment) => {
                self.tables.iter_mut().chain([&mut self.log]).try_for_each(Tail::sync)?;
                write_segment(&self.files, &segment)?;
                self.log = Tail::open(self.files.log(segment.tick))?;
                self.segments.back_mut().into_iter().for_each(|last| last.1 = size(&self.files, last.0));
                self.segments.push_back((segment.tick, 0));
                self.drop_the_oldest()?;
            }
        }
        Ok(())
    }

    /// Leaves room for the new segment to grow as large as the one before.
    fn drop_the_oldest(&mut self) -> Result<(), RecordingError> {
        let Some(keep_bytes) = self.keep_bytes else { return Ok(()) };
        let sizes = || self.segments.iter().map(|&(_, bytes)| bytes);
        let mut total = sizes().sum::<u64>() + sizes().nth_back(1).unwrap_or(0);
        while total > keep_bytes && self.segments.len() > FEWEST_SEGMENTS {
            let Some((tick, bytes)) = self.segments.pop_front() else { break };
            for path in [self.files.log(tick), self.files.checkpoint(tick)] {
                match fs::remove_file(&path) {
                    Err(error) if error.kind() != io::ErrorKind::NotFound => {
                        return Err(RecordingError::writing(&path, error));
                    }
                    _ => {}
                }
            }
            total -= bytes;
        }
        Ok(())
    }
}

fn size(files: &Files, tick: u64) -> u64 {
    [files.log(tick), files.checkpoint(tick)]
        .iter()
        .filter_map(|path| Some(fs::metadata(path).ok()?.len()))
        .sum()
}

#[derive(Default)]
struct Queue {
    jobs: Vec<Job>,
    bytes: usize,
    is_closed: bool,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
    durable_tick: AtomicU64,
}

impl Shared {
    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn close(&self) {
        self.queue().is_closed = true;
        self.changed.notify_all();
    }

    fn drain_into(&self, disk: &mut Disk) -> Result<(), RecordingError> {
        let mut synced = Instant::now();
        loop {
            let is_idle = |queue: &mut Queue| !queue.is_closed && queue.bytes < MOST_QUEUED_BYTES;
            let waited = self.changed.wait_timeout_while(self.queue(), WRITE_INTERVAL, is_idle);
            let (mut queue, _) = waited.unwrap_or_else(PoisonError::into_inner);
            let (jobs, is_closed) = (std::mem::take(&mut queue.jobs), queue.is_closed);
            queue.bytes = 0;
            drop(queue);
            self.changed.notify_all();

            jobs.into_iter().try_for_each(|job| disk.work(job))?;
            disk.log.with(Write::flush)?;
            if is_closed || synced.elapsed() > SYNC_INTERVAL {
                disk.log.sync()?;
                self.durable_tick.store(disk.tick, Ordering::Relaxed);
                synced = Instant::now();
            }
            if is_closed {
                return disk.tables.iter_mut().try_for_each(Tail::sync);
            }
        }
    }
}

/// Dropping it writes what is queued.
pub(crate) struct Writer {
    shared: Arc<Shared>,
    folder: PathBuf,
    thread: Option<JoinHandle<Result<(), RecordingError>>>,
    /// Why the thread ended, if it failed.
    failure: Option<String>,
}

impl Writer {
    /// Appends to the last segment, whose log leads to `tick`.
    pub fn start(files: Files, tick: u64, keep_bytes: Option<u64>) -> Result<Self, RecordingError> {
        let segments: VecDeque<_> =
            files.segments()?.into_iter().map(|tick| (tick, size(&files, tick))).collect();
        let mut log = Tail::open(files.log(segments.back().map_or(tick, |last| last.0)))?;
        log.sync()?;
        let tables =
            tables::FILES.iter().map(|file| Tail::open(files.0.join(file))).collect::<Result<_, _>>()?;
        let (folder, shared) =
            (files.0.clone(), Arc::new(Shared { durable_tick: tick.into(), ..Shared::default() }));
        let (mut disk, theirs) = (Disk { files, tables, log, segments, keep_bytes, tick }, shared.clone());
        let thread = thread::Builder::new().name("recorder".into()).spawn(move || {
            let result = theirs.drain_into(&mut disk);
            theirs.close();
            result
        });
        let thread = Some(thread.map_err(|error| RecordingError::writing(&folder, error))?);
        Ok(Self { shared, folder, thread, failure: None })
    }

    pub fn durable_tick(&self) -> u64 {
        self.shared.durable_tick.load(Ordering::Relaxed)
    }

    /// Fails if an earlier job has.
    pub fn send(&mut self, job: Job) -> Result<(), RecordingError> {
        let is_full = |queue: &mut Queue| !queue.is_closed && queue.bytes >= MOST_QUEUED_BYTES;
        let waited = self.shared.changed.wait_while(self.shared.queue(), is_full);
        let mut queue = waited.unwrap_or_else(PoisonError::into_inner);
        if queue.is_closed {
            drop(queue);
            return self.close();
        }
        queue.bytes += match &job {
            Job::Page(page, _) => page.len(),
            Job::Rows(all) => all.iter().map(Vec::len).sum(),
            Job::Segment(segment) => segment.checkpoint.len() + segment.head.len(),
        };
        queue.jobs.push(job);
        if is_full(&mut queue) {
            self.shared.changed.notify_all();
        }
        Ok(())
    }

    /// Waits until all that was sent is safe.
    pub fn close(&mut self) -> Result<(), RecordingError> {
        self.shared.close();
        match self.thread.take().map(JoinHandle::join) {
            Some(Ok(result)) => self.failure = result.err().map(|error| error.to_string()),
            Some(Err(_)) => self.failure = Some("the recorder broke down".into()),
            None => {}
        }
        let Some(cause) = self.failure.clone() else { return Ok(()) };
        Err(RecordingError::Stopped { cause, folder: self.folder.clone(), durable_tick: self.durable_tick() })
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        _ = self.close();
    }
}
