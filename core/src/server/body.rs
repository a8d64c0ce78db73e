//! A response body: bytes in memory, then a stretch of a file that is read as it is sent.

use std::fs::{File, Metadata};
use std::io;
use std::ops::Range;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::SystemTime;

use bytes::Bytes;
use hyper::body::{Frame, SizeHint};
use rustix::buffer::spare_capacity;

const CHUNK_BYTES: u64 = 256 * 1024;

/// The body of a response from the canvas host. It streams files in constant memory.
#[derive(Debug, Default)]
pub struct Body {
    head: Bytes,
    tail: Option<Tail>,
}

/// The part of a body that is still on the disk.
#[derive(Debug)]
pub(super) struct Tail {
    file: File,
    range: Range<u64>,
    /// The file's modification time when it was opened, to detect writes. The change time (ctime)
    /// would not do: it also moves when another file is renamed over this one, which is harmless.
    modified: Option<SystemTime>,
}

impl Tail {
    /// The part of `file` from `start` to its end. `metadata` gives the length and the time to
    /// expect.
    pub fn new(file: File, metadata: &Metadata, start: u64) -> Self {
        Self { file, range: start..metadata.len(), modified: metadata.modified().ok() }
    }

    /// Reads the next chunk. It fails if the file has been written to, so that a client never gets
    /// parts of two versions as one file.
    fn next_chunk(&mut self) -> io::Result<Bytes> {
        let Self { file, range, modified } = self;
        let chunk = read_at(file, range.start, (range.end - range.start).min(CHUNK_BYTES))?;
        if file.metadata()?.modified().ok() != *modified {
            return Err(io::Error::other("the file changed while it was being sent"));
        }
        range.start += chunk.len() as u64;
        Ok(chunk)
    }
}

impl Body {
    pub(super) fn new(head: Bytes, tail: Option<Tail>) -> Self {
        Self { head, tail }
    }

    pub(super) fn len(&self) -> u64 {
        let on_disk = self.tail.as_ref().map_or(0, |tail| tail.range.end - tail.range.start);
        self.head.len() as u64 + on_disk
    }

    /// The part in `range`, which must lie within the body.
    pub(super) fn slice(self, range: Range<u64>) -> Self {
        let split = self.head.len() as u64;
        let head = self.head.slice(range.start.min(split) as usize..range.end.min(split) as usize);
        let tail = self.tail.map(|tail| {
            let in_file = |position: u64| tail.range.start + position.saturating_sub(split);
            Tail { range: in_file(range.start)..in_file(range.end), ..tail }
        });
        Self { head, tail }
    }

    fn next_chunk(&mut self) -> Option<io::Result<Bytes>> {
        if !self.head.is_empty() {
            return Some(Ok(std::mem::take(&mut self.head)));
        }
        self.tail.as_mut().filter(|tail| !tail.range.is_empty()).map(Tail::next_chunk)
    }
}

/// Reads exactly `length` bytes. It blocks the calling thread, as nginx does, because a local read
/// is quicker than handing the work to another thread.
pub(super) fn read_at(file: &File, offset: u64, length: u64) -> io::Result<Bytes> {
    let mut bytes = Vec::with_capacity(length as usize);
    while (bytes.len() as u64) < length {
        let position = offset + bytes.len() as u64;
        if rustix::io::pread(file, spare_capacity(&mut bytes), position)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    bytes.truncate(length as usize);
    Ok(bytes.into())
}

impl hyper::body::Body for Body {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        Poll::Ready(self.get_mut().next_chunk().map(|chunk| chunk.map(Frame::data)))
    }

    fn is_end_stream(&self) -> bool {
        self.len() == 0
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.len())
    }
}
