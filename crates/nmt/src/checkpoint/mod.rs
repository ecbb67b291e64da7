//! Tensors out of a model's checkpoint file, one at a time, without executing anything in it.

mod pickle;
mod safetensors;
mod torch;

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rten_simd::f16;

use crate::Error;

const SAFETENSORS: &str = "model.safetensors";
const TORCH: &str = "pytorch_model.bin";

#[derive(Clone, Copy)]
enum Precision {
    Single,
    Half,
}

impl Precision {
    fn size(self) -> u64 {
        match self {
            Self::Single => 4,
            Self::Half => 2,
        }
    }
}

/// Where a tensor lies in the file. Readers list only tensors of floats.
struct Tensor {
    precision: Precision,
    shape: Vec<usize>,
    /// Set for a matrix that is stored column by column.
    transposed: bool,
    start: u64,
    /// Where its storage ends, which its elements must not pass.
    end: u64,
}

type Tensors = HashMap<String, Tensor>;

pub struct Checkpoint {
    path: PathBuf,
    file: File,
    tensors: Tensors,
}

impl Checkpoint {
    pub fn find(folder: &Path) -> Result<PathBuf, Error> {
        let found = [SAFETENSORS, TORCH].iter().map(|name| folder.join(name)).find(|path| path.exists());
        let missing = || io::Error::new(io::ErrorKind::NotFound, format!("it holds neither {SAFETENSORS} nor {TORCH}"));
        found.ok_or_else(|| Error::read(folder, missing()))
    }

    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(|cause| Error::read(path, cause))?;
        let length = file.metadata().map_err(|cause| Error::read(path, cause))?.len();
        let reader = BufReader::new(&file);
        let tensors = if path.ends_with(SAFETENSORS) { safetensors::list(reader) } else { torch::list(reader) };
        let tensors = tensors.map_err(|error| Error::malformed(path, error))?;
        if tensors.values().any(|tensor| tensor.end > length) {
            return Err(Error::malformed(path, "it is cut short"));
        }
        Ok(Self { path: path.to_owned(), file, tensors })
    }

    pub fn contains(&self, name: &str) -> bool {
        self.tensors.contains_key(name)
    }

    /// The elements of a tensor that must have this shape, row by row.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, Error> {
        let malformed = |problem: &str| Error::malformed(&self.path, format!("the tensor {name} {problem}"));
        let tensor = self.tensors.get(name).ok_or_else(|| malformed("is missing, or neither f32 nor f16"))?;
        if tensor.shape != shape {
            return Err(malformed(&format!("has the shape {:?} instead of {shape:?}", tensor.shape)));
        }
        let size = shape.iter().try_fold(tensor.precision.size(), |size, &side| size.checked_mul(side as u64));
        if size.is_none_or(|size| size > tensor.end.saturating_sub(tensor.start)) {
            return Err(malformed("is cut short"));
        }
        let values = self.read(tensor, shape.iter().product()).map_err(|cause| Error::read(&self.path, cause))?;
        if !values.iter().fold(true, |finite, value| finite & value.is_finite()) {
            return Err(malformed("holds a value that is not a number"));
        }
        Ok(match *shape {
            [rows, columns] if tensor.transposed => {
                (0..values.len()).map(|index| values[index % columns * rows + index / columns]).collect()
            }
            _ => values,
        })
    }

    fn read(&self, tensor: &Tensor, count: usize) -> io::Result<Vec<f32>> {
        let mut file = &self.file;
        file.seek(SeekFrom::Start(tensor.start))?;
        Ok(match tensor.precision {
            Precision::Single => {
                let mut bits = vec![0; count];
                file.read_exact(bytemuck::cast_slice_mut(&mut bits))?;
                bits.into_iter().map(|bits| f32::from_bits(u32::from_le(bits))).collect()
            }
            Precision::Half => {
                let mut bits = vec![0; count];
                file.read_exact(bytemuck::cast_slice_mut(&mut bits))?;
                bits.into_iter().map(|bits| f16::from_bits(u16::from_le(bits)).to_f32()).collect()
            }
        })
    }
}

fn invalid(reason: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason)
}

fn read_array<const N: usize>(reader: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    reader.read_exact(&mut bytes).map_err(|_| invalid("it is cut short"))?;
    Ok(bytes)
}
