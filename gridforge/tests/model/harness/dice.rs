use gridforge::Vec3;

const HOSTILE: [f32; 12] = [
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::MAX,
    f32::MIN,
    1e30,
    -1e30,
    1e-30,
    -1e-45,
    -0.0,
    1e9,
    -1e19,
];

/// Turns bytes into choices. Once they run out, every choice is the first.
pub struct Dice<'a> {
    bytes: std::slice::Iter<'a, u8>,
    is_hostile: bool,
}

impl<'a> Dice<'a> {
    pub fn new(bytes: &'a [u8], is_hostile: bool) -> Self {
        Self { bytes: bytes.iter(), is_hostile }
    }

    pub fn is_spent(&self) -> bool {
        self.bytes.len() == 0
    }

    pub fn below(&mut self, limit: usize) -> usize {
        usize::from(*self.bytes.next().unwrap_or(&0)) % limit
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// `usual`, or now and then a float chosen to do harm.
    pub fn spoil(&mut self, usual: f32) -> f32 {
        match if self.is_hostile { self.below(48) } else { 0 } {
            44 => usual.next_up(),
            45 => usual.next_down(),
            46 => self.pick(&HOSTILE),
            47 => f32::from_le_bytes([(); 4].map(|()| self.below(256) as u8)),
            _ => usual,
        }
    }

    /// A multiple of 1/4 from -8 to 8.
    pub fn point(&mut self) -> Vec3 {
        let [x, y, z] =
            [65, 9, 65].map(|count| (self.below(count) as f32 - (count / 2) as f32) / 4.0);
        [x, y, z].map(|v| self.spoil(v)).into()
    }

    pub fn length(&mut self) -> f32 {
        let usual = self.pick(&[0.0, 0.25, 0.7, 1.0, 2.0, 3.5, 8.0, 100.0]);
        self.spoil(usual)
    }
}
