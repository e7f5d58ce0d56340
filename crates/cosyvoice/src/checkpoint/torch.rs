//! The tensors of a `torch.save` archive.

use std::collections::HashMap;
use std::io::{Read, Seek};

use ggml::StoredType;
use zip::{CompressionMethod, ZipArchive};

use super::blob::{Blob, MOST_TEXT_BYTES};
use super::pickle::{self, Pickle, Value};
use super::tensor::{Storage, StoredTensor, Tensors, short_name};
use crate::Result;

const MOST_AXES: usize = 8;
const LONGEST_NAME: usize = 256;

pub fn read(blob: &Blob) -> Result<Tensors> {
    let unreadable = || blob.error("it is cut short, damaged or not a PyTorch checkpoint; download it again");
    let mut archive = ZipArchive::new(blob.reader()).map_err(|_| unreadable())?;
    let members = members(&mut archive, blob.len).ok_or_else(unreadable)?;
    let &(offset, length) =
        members.get("data.pkl").filter(|(_, length)| *length <= MOST_TEXT_BYTES).ok_or_else(unreadable)?;
    let mut bytes = vec![0; length as usize];
    blob.read_into(offset, &mut bytes)?;
    let pickle = pickle::parse(&bytes).ok_or_else(unreadable)?;

    let Value::Dict(entries) = &pickle.values[pickle.root] else {
        return Err(blob.error("it does not hold a state dict"));
    };
    let mut by_name = HashMap::new();
    for &[key, value] in entries.as_chunks().0 {
        // Anything else, such as `epoch` and `step`, is not a weight.
        if let (Some(name), Some(arguments)) = (pickle.text(key), pickle.call(value, "_rebuild_tensor_v2")) {
            let tensor = tensor(&pickle, arguments, blob, &members);
            let damaged = || blob.error(format!("the tensor {name} is damaged"));
            by_name.extend(tensor.ok_or_else(damaged)?.map(|tensor| (short_name(name), tensor)));
        }
    }
    Ok(Tensors { file: blob.name.clone(), by_name })
}

/// Where each uncompressed member lies, by its name below the archive's one folder.
fn members(archive: &mut ZipArchive<impl Read + Seek>, file_length: u64) -> Option<HashMap<String, (u64, u64)>> {
    let mut members = HashMap::new();
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index).ok()?;
        let (offset, length) = (member.data_start()?, member.size());
        if member.compression() == CompressionMethod::Stored && offset.checked_add(length)? <= file_length {
            let name = String::from_utf8_lossy(member.name_raw());
            members.extend(name.split_once('/').map(|(_, name)| (name.into(), (offset, length))));
        }
    }
    Some(members)
}

/// The inner `None` is a sound tensor of a type that weights never have.
fn tensor(
    pickle: &Pickle,
    arguments: &[usize],
    blob: &Blob,
    members: &HashMap<String, (u64, u64)>,
) -> Option<Option<StoredTensor>> {
    let &[storage, first, shape, strides, ..] = arguments else { return None };
    let Value::Persistent(storage) = pickle.values[storage] else { return None };
    let &[_, class, key, ..] = pickle.items(storage)? else { return None };
    let kind = match pickle.values[class] {
        Value::Global { name: "FloatStorage", .. } => StoredType::F32,
        Value::Global { name: "HalfStorage", .. } => StoredType::F16,
        Value::Global { name: "BFloat16Storage", .. } => StoredType::BF16,
        _ => return Some(None),
    };
    let &(offset, length) = members.get(&format!("data/{}", pickle.text(key)?))?;
    let storage = Storage::File { blob: blob.clone(), offset, kind };
    let capacity = length as usize / kind.bytes_for(1)?;
    StoredTensor::strided(storage, capacity, pickle.size(first)?, pickle.sizes(shape)?, pickle.sizes(strides)?)
        .map(Some)
}

impl Pickle<'_> {
    fn text(&self, index: usize) -> Option<&str> {
        if let Value::Text(text) = self.values[index] {
            Some(text).filter(|text| text.len() <= LONGEST_NAME)
        } else {
            None
        }
    }

    fn items(&self, index: usize) -> Option<&[usize]> {
        if let Value::Items(items) = &self.values[index] { Some(items) } else { None }
    }

    fn size(&self, index: usize) -> Option<usize> {
        if let Value::Integer(number) = self.values[index] { number.try_into().ok() } else { None }
    }

    fn sizes(&self, index: usize) -> Option<Vec<usize>> {
        self.items(index).filter(|items| items.len() <= MOST_AXES)?.iter().map(|&item| self.size(item)).collect()
    }

    /// The arguments of a call to `function`, looking through the wrapper that a saved `Parameter` has.
    fn call(&self, index: usize, function: &str) -> Option<&[usize]> {
        let direct = |index: usize, wanted: &str| match self.values[index] {
            Value::Call { function, arguments } => match self.values[function] {
                Value::Global { module: "torch._utils", name } if name == wanted => self.items(arguments),
                _ => None,
            },
            _ => None,
        };
        direct(*direct(index, "_rebuild_parameter").and_then(<[_]>::first).unwrap_or(&index), function)
    }
}
