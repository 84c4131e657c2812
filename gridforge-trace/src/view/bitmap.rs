//! A bit for each place of a rectangle.

use glam::IVec2;
use smallvec::SmallVec;

/// It is cut into strips that are 64 wide, each with a word for every row. Up to 64 x 64 it does not
/// allocate.
#[derive(Clone)]
pub(super) struct Bitmap {
    min: IVec2,
    size: IVec2,
    words: SmallVec<[u64; 64]>,
}

impl Bitmap {
    /// From one corner to the other, both included, with no bit set.
    #[inline]
    pub fn new(min: IVec2, max: IVec2) -> Self {
        let size = max - min + 1;
        let len = (size.x as usize).div_ceil(64) * size.y as usize;
        let words = match len {
            ..=64 => SmallVec::from_buf_and_len([0; 64], len),
            _ => vec![0; len].into(),
        };
        Self { min, size, words }
    }

    /// The lowest place of each strip, and its rows.
    #[inline]
    pub fn strips(&mut self) -> impl Iterator<Item = (IVec2, &mut [u64])> {
        let corners = (0..).map(|nth| self.min + IVec2::X * 64 * nth);
        corners.zip(self.words.chunks_mut(self.size.y as usize))
    }

    /// The word and the bit of a place in the rectangle.
    #[inline]
    fn locate(&self, x: i32, z: i32) -> (usize, u32) {
        let x = (x - self.min.x) as u32;
        let z = (z - self.min.y) as usize;
        (x as usize / 64 * self.size.y as usize + z, x % 64)
    }

    #[inline]
    pub fn has(&self, place: IVec2) -> bool {
        (place - self.min).as_uvec2().cmplt(self.size.as_uvec2()).all() && {
            let (word, bit) = self.locate(place.x, place.y);
            self.words[word] >> bit & 1 != 0
        }
    }

    /// Gives `value` to the places of a row from `first` to `last`, which may be none.
    #[inline]
    pub fn fill(&mut self, z: i32, mut first: i32, last: i32, value: bool) {
        while first <= last {
            let (word, bit) = self.locate(first, z);
            let count = (last - first + 1).min(64 - bit as i32);
            let span = u64::MAX >> (64 - count) << bit;
            let word = &mut self.words[word];
            *word = if value { *word | span } else { *word & !span };
            first += count;
        }
    }

    /// The first place of a row from `first` to `last` that has `value`, or else `last + 1`.
    #[inline]
    pub fn find(&self, z: i32, mut first: i32, last: i32, value: bool) -> i32 {
        while first <= last {
            let (word, bit) = self.locate(first, z);
            let rest = (if value { self.words[word] } else { !self.words[word] }) >> bit;
            if rest != 0 {
                return (first + rest.trailing_zeros() as i32).min(last + 1);
            }
            first += 64 - bit as i32;
        }
        last + 1
    }

    /// Combines each word with that of another bitmap of the same rectangle.
    #[inline]
    pub fn combine(&mut self, other: &Self, f: impl Fn(u64, u64) -> u64) {
        self.words.iter_mut().zip(&other.words).for_each(|(own, &other)| *own = f(*own, other));
    }

    /// The places that are set, and the eight around each.
    #[inline]
    pub fn spread(&self) -> Self {
        let mut spread = self.clone();
        let rows = self.size.y as usize;
        let words = &self.words[..];
        for (at, word) in spread.words.iter_mut().enumerate() {
            let beside = |at: usize| words.get(at).copied().unwrap_or(0);
            let carried = beside(at.wrapping_sub(rows)) >> 63 | beside(at + rows) << 63;
            *word |= *word << 1 | *word >> 1 | carried;
        }
        for (_, strip) in spread.strips() {
            let mut before = 0;
            for z in 0..strip.len() {
                let after = strip.get(z + 1).copied().unwrap_or(0);
                let own = strip[z];
                strip[z] = before | own | after;
                before = own;
            }
        }
        spread
    }

    /// The places that are set, strip by strip and row by row.
    #[inline]
    pub fn into_places(self) -> impl Iterator<Item = IVec2> {
        let Self { min, size, words } = self;
        let mut start = min - IVec2::Y;
        let mut next = 0;
        let mut word = 0u64;
        std::iter::from_fn(move || {
            while word == 0 {
                word = *words.get(next)?;
                next += 1;
                start.y += 1;
                if start.y == min.y + size.y {
                    start = IVec2::new(start.x + 64, min.y);
                }
            }
            let bit = word.trailing_zeros() as i32;
            word &= word - 1;
            Some(start + IVec2::X * bit)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_has_no_place_outside_its_rectangle() {
        for width in [1, 63, 64, 65, 129] {
            let (min, max) = (IVec2::new(-5, -1), IVec2::new(width - 6, 1));
            let mut bitmap = Bitmap::new(min, max);
            (min.y..=max.y).for_each(|z| bitmap.fill(z, min.x, max.x, true));
            for place in (-200..200).flat_map(|x| (-4..5).map(move |z| IVec2::new(x, z))) {
                assert_eq!(bitmap.has(place), place.clamp(min, max) == place, "{place}");
            }
        }
    }
}
