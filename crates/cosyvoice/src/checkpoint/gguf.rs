//! GGUF files, read here and not by ggml so that no damaged one can reach an assertion.

use std::collections::HashMap;
use std::io::{Read, Take};

use ggml::StoredType;

use super::blob::{Blob, MOST_TEXT_BYTES};
use super::settings::{Setting, Settings};
use super::tensor::{self, Storage, StoredTensor, Tensors, short_name};
use crate::Result;

const STRING: u32 = 8;
const ARRAY: u32 = 9;
const MOST_ITEMS: u64 = 1 << 20;

pub struct Gguf {
    pub settings: Settings,
    pub tensors: Tensors,
}

struct Entry {
    name: String,
    shape: Vec<usize>,
    type_id: u32,
    offset: u64,
}

pub fn read(blob: &Blob) -> Result<Gguf> {
    let mut header = Header(blob.reader().take(MOST_TEXT_BYTES));
    if header.bytes() != Some(*b"GGUF") {
        return Err(blob.error("it is not a GGUF file"));
    }
    if let Some(version @ (..2 | 4..)) = header.u32() {
        return Err(blob.error(format!("it is GGUF version {version}, and only 2 and 3 can be read")));
    }
    let damaged = || blob.error("it is cut short or damaged; download it again");
    let (values, entries) = header.contents().ok_or_else(damaged)?;
    let settings = Settings { file: blob.name.clone(), values };
    let alignment = if settings.has("general.alignment") { settings.size("general.alignment", 1..=4096)? } else { 32 };
    let data = (MOST_TEXT_BYTES - header.0.limit()).next_multiple_of(alignment as u64);

    let mut by_name = HashMap::new();
    for Entry { name, shape, type_id, offset } in entries {
        let unknown = || blob.error(format!("the tensor {name} has the unknown type {type_id}"));
        let kind = StoredType::from_id(type_id).ok_or_else(unknown)?;
        let locate = || {
            kind.bytes_for(*shape.last()?)?;
            let (start, length) = (data.checked_add(offset)?, kind.bytes_for(tensor::count(&shape)?)?);
            (start.checked_add(length as u64)? <= blob.len).then_some(start)
        };
        let storage = Storage::File { blob: blob.clone(), offset: locate().ok_or_else(damaged)?, kind };
        by_name.insert(short_name(&name), StoredTensor::dense(storage, shape));
    }
    Ok(Gguf { settings, tensors: Tensors { file: blob.name.clone(), by_name } })
}

/// Nothing is allocated ahead of the bytes that fill it, so a false count cannot exhaust memory.
struct Header<R>(Take<R>);

impl<R: Read> Header<R> {
    fn contents(&mut self) -> Option<(HashMap<String, Setting>, Vec<Entry>)> {
        let (tensors, keys) = (self.count()?, self.count()?);
        let values = (0..keys).map(|_| Some((self.string()?, self.setting()?))).collect::<Option<_>>()?;
        Some((values, (0..tensors).map(|_| self.entry()).collect::<Option<_>>()?))
    }

    fn entry(&mut self) -> Option<Entry> {
        let name = self.string()?;
        let axes = self.u32().filter(|&axes| axes <= 4)?;
        let mut shape = (0..axes).map(|_| self.u64()?.try_into().ok()).collect::<Option<Vec<_>>>()?;
        shape.resize(shape.len().max(1), 1);
        shape.reverse();
        Some(Entry { name, shape, type_id: self.u32()?, offset: self.u64()? })
    }

    fn setting(&mut self) -> Option<Setting> {
        let (kind, count) = match self.u32()? {
            ARRAY => (self.u32()?, self.count()?),
            kind => (kind, 1),
        };
        Some(match kind {
            STRING => Setting::Texts((0..count).map(|_| self.string()).collect::<Option<_>>()?),
            _ => Setting::Numbers((0..count).map(|_| self.number(kind)).collect::<Option<_>>()?),
        })
    }

    fn number(&mut self, kind: u32) -> Option<f64> {
        Some(match kind {
            0 | 7 => u8::from_le_bytes(self.bytes()?).into(),
            1 => i8::from_le_bytes(self.bytes()?).into(),
            2 => u16::from_le_bytes(self.bytes()?).into(),
            3 => i16::from_le_bytes(self.bytes()?).into(),
            4 => self.u32()?.into(),
            5 => i32::from_le_bytes(self.bytes()?).into(),
            6 => f32::from_le_bytes(self.bytes()?).into(),
            10 => self.u64()? as f64,
            11 => i64::from_le_bytes(self.bytes()?) as f64,
            12 => f64::from_le_bytes(self.bytes()?),
            _ => return None,
        })
    }

    fn string(&mut self) -> Option<String> {
        let mut bytes = vec![0; self.u64().filter(|&length| length <= self.0.limit())? as usize];
        self.0.read_exact(&mut bytes).ok()?;
        String::from_utf8(bytes).ok()
    }

    fn count(&mut self) -> Option<u64> {
        self.u64().filter(|&count| count <= MOST_ITEMS)
    }

    fn u32(&mut self) -> Option<u32> {
        self.bytes().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> Option<u64> {
        self.bytes().map(u64::from_le_bytes)
    }

    fn bytes<const N: usize>(&mut self) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        self.0.read_exact(&mut bytes).ok().map(|()| bytes)
    }
}
