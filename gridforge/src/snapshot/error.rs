use std::fmt::Display;

/// Why a world could not be saved or loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The reader or writer failed.
    #[error("could not read or write the snapshot: {0}")]
    Io(std::io::Error),
    /// The data does not begin with the magic number.
    #[error("this is not a GridForge snapshot: the magic number is missing")]
    NotASnapshot,
    /// The data ends early.
    #[error("the snapshot is truncated")]
    Truncated,
    /// The data does not match its integrity check.
    #[error("the snapshot is corrupted: it fails its integrity check")]
    Corrupted,
    /// The snapshot is from a newer release.
    #[error(
        "the snapshot has format version {found}, but this release reads versions 1 to {newest}"
    )]
    UnsupportedVersion {
        /// The snapshot's version.
        found: u32,
        /// The newest version that this release reads.
        newest: u32,
    },
    /// The world or the snapshot has a partition type that the schema lacks.
    #[error("partition type `{name}` is not in the snapshot schema")]
    UnknownPartition {
        /// The Rust type when saving; its name in the snapshot when loading.
        name: String,
    },
    /// The schema gives one name to two types, or two names to one.
    #[error("the snapshot schema lists partition `{name}`, or its type, twice")]
    AmbiguousSchema {
        /// The later of the two names.
        name: String,
    },
    /// One of your values failed to serialize.
    #[error("could not serialize {what}: {cause}")]
    Unserializable {
        /// Which value.
        what: String,
        /// What the encoder said.
        cause: String,
    },
    /// The snapshot is intact, but its contents are impossible or are not of the types asked for.
    #[error("the snapshot's contents are invalid: {reason}")]
    Invalid {
        /// What is wrong.
        reason: String,
    },
    /// A value is nested more deeply than the schema allows.
    #[error("a value is nested over {limit} levels deep; `with_max_depth` raises the limit")]
    TooDeep {
        /// The schema's [limit](crate::SnapshotSchema::with_max_depth), or on WebAssembly the depth that was safe.
        limit: u32,
    },
    /// The snapshot asks for more memory and time than its length and the schema allow.
    #[error("the snapshot expands by over {limit} bytes; `with_max_expansion` raises the limit")]
    TooLarge {
        /// The schema's [limit](crate::SnapshotSchema::with_max_expansion).
        limit: u64,
    },
}

// Not `#[from]`: the message already gives the cause, and a source would make reports repeat it.
impl From<std::io::Error> for SnapshotError {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error)
    }
}

impl SnapshotError {
    pub(super) fn invalid(reason: impl Display) -> Self {
        Self::Invalid { reason: reason.to_string() }
    }
}
