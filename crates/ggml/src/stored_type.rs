//! The number formats that model files use.

use ggml_sys::*;

/// A type that ggml can turn into F32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredType(ggml_type);

impl StoredType {
    pub const F32: Self = Self(GGML_TYPE_F32);
    pub const F16: Self = Self(GGML_TYPE_F16);
    pub const BF16: Self = Self(GGML_TYPE_BF16);
    pub const I8: Self = Self(GGML_TYPE_I8);
    pub const I32: Self = Self(GGML_TYPE_I32);

    /// The type with this number in a GGUF file.
    pub fn from_id(id: u32) -> Option<Self> {
        let candidate = Self(ggml_type::try_from(id).ok().filter(|&id| id < GGML_TYPE_COUNT)?);
        let is_plain = [Self::F32, Self::I8, Self::I32].contains(&candidate);
        (is_plain || candidate.traits().to_float.is_some()).then_some(candidate)
    }

    fn traits(self) -> &'static ggml_type_traits {
        unsafe { &*ggml_get_type_traits(self.0) }
    }

    /// The size of `count` values, if they are a whole number of blocks.
    pub fn bytes_for(self, count: usize) -> Option<usize> {
        let (block, traits) = (self.traits().blck_size as usize, self.traits());
        count.is_multiple_of(block).then(|| (count / block).checked_mul(traits.type_size)).flatten()
    }

    /// Decodes `count` values, which `read` puts in the buffer that it is given.
    pub fn decode<E>(self, count: usize, read: impl FnOnce(&mut [u8]) -> Result<(), E>) -> Result<Vec<f32>, E> {
        let bytes = self.bytes_for(count).expect("the values are whole blocks");
        // Read as floats, so that the blocks are aligned and F32 needs no copy.
        let mut stored = vec![0.0f32; bytes.div_ceil(4)];
        read(&mut bytemuck::cast_slice_mut(&mut stored)[..bytes])?;
        Ok(match (self, self.traits().to_float) {
            (_, Some(to_float)) => {
                let mut values = vec![0.0; count];
                unsafe { to_float(stored.as_ptr().cast(), values.as_mut_ptr(), count as i64) };
                values
            }
            (Self::I8, _) => bytemuck::cast_slice::<_, i8>(&stored)[..count].iter().map(|&v| v.into()).collect(),
            (Self::I32, _) => bytemuck::cast_slice::<_, i32>(&stored).iter().map(|&v| v as f32).collect(),
            _ => stored,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Q4_K_S files keep most of their matrices in this type.
    #[test]
    fn a_q4_k_block_decodes_to_its_scales_and_minimums() {
        // The factors of the scales and of the minimums, 0.5 and 2; eight scales of 3 and minimums of 1; the nibbles.
        let header = [0x00, 0x38, 0x00, 0x40, 3, 3, 3, 3, 1, 1, 1, 1, 0x13, 0x13, 0x13, 0x13];
        let block = [&header[..], &[0x72; 128]].concat();
        let values = StoredType::from_id(12).unwrap().decode(256, |to| std::io::Read::read_exact(&mut &block[..], to));
        assert_eq!(values.unwrap(), [[1.0; 32], [8.5; 32]].concat().repeat(4));
    }
}
