//! Wrapping in whole voxels.

use glam::{BVec3, IVec3, Vec3};

use super::{AXIS_NAMES, Periods};
use crate::GridError;
use crate::space::{IndexBox, rounding_error};

/// How the places of one lattice repeat.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LatticePeriod {
    /// The first place that lies wholly in the period.
    first: IVec3,
    /// How many places a period has, or 0 on an axis that does not wrap.
    len: IVec3,
}

/// How many voxels from the origin a period may end: twice as far as a grid may, and low enough
/// that places several periods on do not overflow.
const MAX_LEN: f32 = (1 << 21) as f32;

impl LatticePeriod {
    /// The period of box voxels of `size`. The period must be a whole number of them, within
    /// rounding.
    pub(crate) fn new(periods: &Periods, size: Vec3) -> Result<Self, GridError> {
        let mut period = Self::default();
        let bounds = periods.bounds();
        let [low, high] = [bounds.min, bounds.max].map(|end| rounding_error(end, size).as_dvec3());
        for axis in (0..3).filter(|&axis| periods.axes().test(axis)) {
            let [min, max, voxel] = [bounds.min, bounds.max, size].map(|it| f64::from(it[axis]));
            if min.abs().max(max.abs()) > voxel * f64::from(MAX_LEN) {
                let corner = Vec3::select(
                    periods.axes(),
                    bounds.min.abs().max(bounds.max.abs()),
                    Vec3::ZERO,
                );
                return Err(GridError::TooFarFromOrigin { corner });
            }
            let len = ((max - min) / voxel).round();
            if !(len >= 1.0 && (len * voxel - (max - min)).abs() <= low[axis] + high[axis]) {
                return Err(GridError::PeriodNotWhole {
                    axis: AXIS_NAMES[axis],
                    period: periods.size()[axis],
                    voxel_size: size[axis],
                });
            }
            period.first[axis] = ((min - low[axis]) / voxel).ceil() as i32;
            period.len[axis] = len as i32;
        }
        Ok(period)
    }

    /// Refuses a range of places that sticks out of the period.
    pub(crate) fn check(
        &self,
        periods: &Periods,
        size: Vec3,
        range: IndexBox,
    ) -> Result<(), GridError> {
        let bounds = periods.bounds();
        let end = (range.max + 1).as_vec3() * size;
        let is_out =
            range.min.cmplt(self.first) | end.cmpgt(bounds.max + rounding_error(end, size));
        (0..3).find(|&axis| (is_out & self.axes()).test(axis)).map_or(Ok(()), |axis| {
            let (min, max) = (bounds.min[axis], bounds.max[axis]);
            Err(GridError::OutsidePeriod { axis: AXIS_NAMES[axis], min, max })
        })
    }

    /// How many places a period has, or 0 on an axis that does not wrap.
    #[inline]
    pub fn length(&self) -> IVec3 {
        self.len
    }

    /// The first place of the period, or 0 on an axis that does not wrap.
    #[inline]
    pub fn first(&self) -> IVec3 {
        self.first
    }

    /// The axes that wrap.
    #[inline]
    pub fn axes(&self) -> BVec3 {
        self.len.cmpne(IVec3::ZERO)
    }

    /// The same place within the period.
    #[inline]
    pub fn wrapped(&self, mut place: IVec3) -> IVec3 {
        for axis in 0..3 {
            let first = i64::from(self.first[axis]);
            let len = i64::from(self.len[axis]);
            if len != 0 && !(first..first + len).contains(&place[axis].into()) {
                place[axis] = (first + (i64::from(place[axis]) - first).rem_euclid(len)) as i32;
            }
        }
        place
    }

    /// An offset that leads to the same place in less than a period.
    #[inline]
    pub(crate) fn shortest(&self, offset: IVec3) -> IVec3 {
        if self.len == IVec3::ZERO {
            return offset;
        }
        IVec3::select(self.axes(), offset % self.len.max(IVec3::ONE), offset)
    }

    /// The shortest offset that is equivalent to `long`, a difference of two places in the period.
    #[inline]
    pub fn shorten(&self, long: IVec3) -> IVec3 {
        long - self.len
            * (IVec3::from((long * 2).cmpgt(self.len)) - IVec3::from((long * 2).cmplt(-self.len)))
    }

    /// The offsets in places to this period and to those that touch it.
    pub fn shifts(&self) -> impl Iterator<Item = IVec3> + Clone + use<> {
        let len = self.len;
        let ones = IVec3::from(self.axes());
        IndexBox { min: -ones, max: ones }.points().map(move |wraps| wraps * len)
    }

    /// Trims a range to one period, and splits it at the edges. Yields each piece, moved into the
    /// period, and the offset that moves it back.
    pub fn pieces(&self, range: IndexBox) -> impl Iterator<Item = (IndexBox, IVec3)> + use<> {
        let Self { first, len } = *self;
        let axes = self.axes();
        let shift = range.min - self.wrapped(range.min);
        let max = IVec3::select(axes, range.max.min(range.min + len - 1), range.max);
        let range = IndexBox { max, ..range }.shifted(-shift);
        let period = IndexBox {
            min: IVec3::select(axes, first, IVec3::MIN),
            max: IVec3::select(axes, first + len - 1, IVec3::MAX),
        };
        let crosses = IVec3::from(range.max.cmpgt(period.max));
        IndexBox { min: IVec3::ZERO, max: crosses }.points().filter_map(move |wraps| {
            Some((range.shifted(-wraps * len).intersection(period)?, shift + wraps * len))
        })
    }
}
