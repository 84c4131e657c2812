//! The envelope: magic number, version, length, and a CRC-32 each for the header and the body.

use std::io::{Read, Write};

use super::SnapshotError;

const MAGIC: &[u8; 8] = b"GRIDFORG";
/// The magic number, the version and the body's length.
const HEADER: usize = 8 + 4 + 8;
const CRC: usize = 4;

pub(super) fn write(
    version: u32,
    body: &[u8],
    mut writer: impl Write,
) -> Result<(), SnapshotError> {
    let header = [&MAGIC[..], &version.to_le_bytes(), &(body.len() as u64).to_le_bytes()].concat();
    for part in [&header, body] {
        writer.write_all(part)?;
        writer.write_all(&crc32fast::hash(part).to_le_bytes())?;
    }
    Ok(writer.flush()?)
}

/// The version and body of a snapshot whose version is at most `newest`.
pub(super) fn read(newest: u32, mut reader: impl Read) -> Result<(u32, Vec<u8>), SnapshotError> {
    let header = read_up_to(&mut reader, (HEADER + CRC) as u64)?;
    if header.iter().zip(MAGIC).any(|(found, expected)| found != expected) {
        return Err(SnapshotError::NotASnapshot);
    }
    // The version comes before the check, since a later one may check itself in another way.
    let found = u32::from_le_bytes(field(&header, 8)?);
    if found > newest {
        return Err(SnapshotError::UnsupportedVersion { found, newest });
    }
    let length = u64::from_le_bytes(field(&header, 12)?);
    checked(header, HEADER as u64)?;
    if found == 0 {
        return Err(SnapshotError::UnsupportedVersion { found, newest });
    }
    Ok((found, checked(read_up_to(&mut reader, length.saturating_add(CRC as u64))?, length)?))
}

/// The buffer grows with the bytes that arrive, never with the length that was promised.
fn read_up_to(reader: impl Read, limit: u64) -> Result<Vec<u8>, SnapshotError> {
    let mut bytes = Vec::new();
    reader.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> Result<[u8; N], SnapshotError> {
    bytes.get(at..).and_then(<[u8]>::first_chunk).copied().ok_or(SnapshotError::Truncated)
}

/// The first `length` bytes, if the CRC after them is theirs.
fn checked(mut bytes: Vec<u8>, length: u64) -> Result<Vec<u8>, SnapshotError> {
    let length = usize::try_from(length).map_err(|_| SnapshotError::Truncated)?;
    let crc = u32::from_le_bytes(field(&bytes, length)?);
    bytes.truncate(length);
    if crc32fast::hash(&bytes) == crc { Ok(bytes) } else { Err(SnapshotError::Corrupted) }
}
