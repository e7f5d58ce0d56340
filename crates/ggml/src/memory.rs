//! Memory that outlives a graph: weights, caches and the tails of convolutions.

use std::ffi::c_void;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use ggml_sys::*;
use memmap2::{MmapMut, MmapOptions};

use crate::graph::Context;
use crate::{Device, Result};

const ALIGNMENT: usize = 256;

/// One block of a device's memory. Regions are reserved first, and the block is then filled in one go.
pub struct Arena {
    pub(crate) device: Device,
    bytes: usize,
    block: Arc<OnceLock<Block>>,
}

impl Arena {
    /// An arena with nothing reserved.
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), bytes: 0, block: Arc::default() }
    }

    /// The size of everything reserved.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn reserve(&mut self, bytes: usize) -> Region {
        assert!(self.block.get().is_none(), "the arena is already filled");
        let offset = self.bytes;
        self.bytes += bytes.next_multiple_of(ALIGNMENT);
        Region { block: self.block.clone(), offset, bytes }
    }

    /// Fills it with zeros. On the CPU a page costs nothing until it is written.
    pub fn zero(&self) -> Result<()> {
        let block = if self.device.is_cpu() {
            Block::over(&self.device, self.blank()?)
        } else {
            let block = Block::allocate(&self.device, self.bytes)?;
            block.attempt(|| unsafe { ggml_backend_buffer_clear(block.buffer, 0) })?;
            block
        };
        self.block.get_or_init(|| block);
        Ok(())
    }

    /// Fills it from a file that [`save`](Self::save) wrote, and says whether there was one of the right size.
    pub fn open(&self, path: &Path) -> Result<bool> {
        let file = File::open(path).ok().filter(|file| file.metadata().is_ok_and(|m| m.len() == self.bytes as u64));
        // Cache files are only ever replaced by renaming, so a mapped one does not change.
        let Some(map) = file.as_ref().and_then(|file| unsafe { MmapOptions::new().map_copy(file) }.ok()) else {
            return Ok(false);
        };
        // Its time then says when it was last used, for whoever trims the folder.
        file.map(|file| file.set_modified(SystemTime::now()));
        prefer_large_pages(&map);
        self.adopt(map)?;
        Ok(true)
    }

    /// Writes the contents of a CPU's arena, all or nothing. No graph may be changing them.
    pub fn save(&self, path: &Path) -> io::Result<()> {
        let map = self.block.get().and_then(|block| block.host.as_ref());
        write_whole(path, &map.ok_or(io::ErrorKind::Unsupported)?[..self.bytes])
    }

    pub(crate) fn blank(&self) -> Result<MmapMut> {
        MmapMut::map_anon(self.bytes.max(ALIGNMENT)).map_err(|_| self.device.out_of_memory())
    }

    pub(crate) fn adopt(&self, contents: MmapMut) -> Result<()> {
        let block = if self.device.is_cpu() {
            Block::over(&self.device, contents)
        } else {
            let block = Block::allocate(&self.device, self.bytes)?;
            let context = Context::new(1, 0);
            let tensor = context.tensor(GGML_TYPE_F32, &[self.bytes / 4]);
            block.attempt(|| unsafe {
                ((*tensor).buffer, (*tensor).data) = (block.buffer, block.base);
                ggml_backend_tensor_set(tensor, contents.as_ptr().cast(), 0, self.bytes);
            })?;
            block
        };
        self.block.get_or_init(|| block);
        Ok(())
    }
}

/// For memory that is read from end to end again and again, where small pages cost a fifth of the bandwidth.
pub(crate) fn prefer_large_pages(_map: &MmapMut) {
    #[cfg(target_os = "linux")]
    _map.advise(memmap2::Advice::HugePage).ok();
}

pub(crate) fn write_whole(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().suffix(".partial").tempfile_in(folder)?;
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

struct Block {
    buffer: *mut ggml_backend_buffer,
    base: *mut c_void,
    host: Option<MmapMut>,
    device: Device,
}

// The memory is reached only by graphs, and they run under the device's lock.
unsafe impl Send for Block {}
unsafe impl Sync for Block {}

impl Block {
    fn over(device: &Device, mut map: MmapMut) -> Self {
        let base = map.as_mut_ptr().cast();
        let buffer = unsafe { ggml_backend_cpu_buffer_from_ptr(base, map.len()) };
        Self { buffer, base, host: Some(map), device: device.clone() }
    }

    fn allocate(device: &Device, bytes: usize) -> Result<Self> {
        let mut backends = device.lock();
        let buffer = backends.allocate(bytes.max(ALIGNMENT)).map_err(|cause| device.failed(cause))?;
        let buffer = buffer.ok_or_else(|| device.out_of_memory())?;
        Ok(Self { buffer, base: unsafe { ggml_backend_buffer_get_base(buffer) }, host: None, device: device.clone() })
    }

    fn attempt(&self, work: impl FnOnce()) -> Result<()> {
        self.device.lock().attempt(work).map_err(|cause| self.device.failed(cause))
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        match self.host {
            Some(_) => unsafe { ggml_backend_buffer_free(self.buffer) },
            None => self.device.lock().free(self.buffer),
        }
    }
}

/// Some bytes of an arena, which it keeps alive.
#[derive(Clone)]
pub(crate) struct Region {
    block: Arc<OnceLock<Block>>,
    pub offset: usize,
    pub bytes: usize,
}

impl Region {
    pub fn part(&self, offset: usize, bytes: usize) -> Self {
        assert!(offset + bytes <= self.bytes, "{offset}+{bytes} bytes lie outside a region of {}", self.bytes);
        Self { block: self.block.clone(), offset: self.offset + offset, bytes }
    }

    /// Takes in `next`, if that starts where this ends.
    pub fn extend_over(&mut self, next: &Self) -> bool {
        let adjoins = Arc::ptr_eq(&self.block, &next.block) && self.offset + self.bytes == next.offset;
        self.bytes += if adjoins { next.bytes } else { 0 };
        adjoins
    }

    /// The buffer and the address, which must be on `device`.
    pub fn locate(&self, device: &Device) -> (*mut ggml_backend_buffer, *mut c_void) {
        let block = self.block.get().expect("the arena was never filled");
        assert!(block.device == *device, "the memory belongs to another device");
        (block.buffer, block.base.wrapping_byte_add(self.offset))
    }
}
