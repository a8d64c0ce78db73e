//! A response body: bytes in memory, then a stretch of a file that is read as it is sent.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::Bytes;
use hyper::body::{Frame, SizeHint};
use rustix::buffer::spare_capacity;

const CHUNK_BYTES: u64 = 256 * 1024;

/// The body of a response from the canvas host. It streams files in constant memory.
#[derive(Debug, Default)]
pub struct Body {
    head: Bytes,
    tail: Option<(File, Range<u64>)>,
}

impl Body {
    pub(super) fn new(head: Bytes, tail: Option<(File, Range<u64>)>) -> Self {
        Self { head, tail }
    }

    pub(super) fn len(&self) -> u64 {
        self.head.len() as u64 + self.tail.as_ref().map_or(0, |(_, range)| range.end - range.start)
    }

    /// The part in `range`, which must lie within the body.
    pub(super) fn slice(self, range: Range<u64>) -> Self {
        let split = self.head.len() as u64;
        let head = self.head.slice(range.start.min(split) as usize..range.end.min(split) as usize);
        let tail = self.tail.map(|(file, whole)| {
            let in_file = |position: u64| whole.start + position.saturating_sub(split);
            (file, in_file(range.start)..in_file(range.end))
        });
        Self { head, tail }
    }

    fn next_chunk(&mut self) -> Option<io::Result<Bytes>> {
        if !self.head.is_empty() {
            return Some(Ok(std::mem::take(&mut self.head)));
        }
        let (file, range) = self.tail.as_mut().filter(|(_, range)| !range.is_empty())?;
        let chunk = read_at(file, range.start, (range.end - range.start).min(CHUNK_BYTES));
        Some(chunk.inspect(|chunk| range.start += chunk.len() as u64))
    }
}

/// Reads exactly `length` bytes. Like nginx, it does so in place: a local read is over sooner than
/// a hop to another thread.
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

impl From<Bytes> for Body {
    fn from(head: Bytes) -> Self {
        Self { head, tail: None }
    }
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
