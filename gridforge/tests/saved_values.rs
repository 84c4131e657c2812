//! Users' values come back as they went in, also after their types have changed.
#![cfg(feature = "serde")]

#[allow(dead_code, reason = "it needs only a part")]
#[path = "behaviour/support.rs"]
mod support;

use std::collections::BTreeMap;
use std::fmt::Debug;

use gridforge::GridContents;
use gridforge::prelude::*;
use serde::de::DeserializeOwned;
use serde::ser::{SerializeStruct, Serializer};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::support::{seeds, world_of};

#[derive(Clone, Serialize, Deserialize)]
struct Held<T>(T);

impl<T: Clone + Send + Sync + 'static> VoxelPartition for Held<T> {}

trait Data: Clone + Debug + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Clone + Debug + PartialEq + Serialize + DeserializeOwned + Send + Sync + 'static> Data
    for T
{
}

fn schema<T: Data>() -> SnapshotSchema {
    SnapshotSchema::new().partition::<Held<T>>("held")
}

/// A row of voxels, each with one of the values.
fn row_of<T: Data, O>(values: &[T]) -> (VoxelWorld<O>, GridId) {
    let (mut world, grid) =
        world_of(GridConfiguration::new([0.0; 3], [values.len() as f32, 0.0, 0.0]));
    world.fill_partition(grid, |index| Held(values[index.x as usize].clone())).unwrap();
    (world, grid)
}

/// The same, with an occupant for each value too.
fn world_with<T: Data>(values: &[T]) -> (VoxelWorld<Occupant<T>>, GridId) {
    let (mut world, grid) = row_of(values);
    for (id, value) in (0..).zip(values) {
        world.register(Occupant::new(id, [id as f32, 0.0, 0.0]).with_data(value.clone())).unwrap();
    }
    (world, grid)
}

fn save<T: Data>(values: &[T]) -> Result<Vec<u8>, SnapshotError> {
    let mut bytes = Vec::new();
    row_of::<T, Occupant>(values).0.save(&schema::<T>(), &mut bytes).map(|()| bytes)
}

fn reload<Old: Data, New: Data>(values: &[Old]) -> Result<Vec<New>, SnapshotError> {
    let world: VoxelWorld = VoxelWorld::load(&schema::<New>(), &save(values)?[..])?;
    Ok(world.partition_view::<Held<New>>().iter().map(|(_, held)| held.0.clone()).collect())
}

/// Alone, a value needs no bytes to say which kind it is. After many others, it changes their layout.
#[track_caller]
fn assert_returns<T: Data>(values: &[T]) {
    let late = [vec![values[0].clone(); 300], values.to_vec()].concat();
    for values in values.chunks(1).chain([values, &late]) {
        assert_eq!(reload::<T, T>(values).unwrap(), values);
    }
}

macro_rules! data {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        $item
    )*};
}

data! {
    enum Mood {
        #[serde(skip)]
        Loading,
        Calm,
        Angry(u8),
        Torn(u8, Box<Mood>),
        Wary { of: String },
        Blank {},
    }
}

fn moods() -> Vec<Mood> {
    let torn = Mood::Torn(1, Box::new(Mood::Calm));
    vec![Mood::Calm, Mood::Angry(200), torn, Mood::Wary { of: "wolves".into() }, Mood::Blank {}]
}

data! {
    struct Nothing;
    struct Sparse {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        mood: Option<Mood>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        bag: Vec<u8>,
    }
    #[serde(tag = "kind")]
    enum Inner { Wait, Feel { mood: Mood }, Hold { bag: u8 }, Keep(Sparse) }
    #[serde(tag = "kind", content = "with")]
    enum Beside { Wait, Feel(Mood) }
    #[serde(untagged)]
    enum Untagged { Feel(Mood), Number(u8), Nothing(()) }
    struct Flat { hp: u8, #[serde(flatten)] rest: Sparse }

    /// One type for all, since each takes a while to compile.
    enum Any {
        Mood(Mood),
        Options(Option<Option<()>>),
        Numbers(u128, i128, char, bool, i8, Vec3),
        Nothings(Vec<Nothing>, [u8; 0], ((),)),
        Map(BTreeMap<(u8, ()), ()>),
        Bytes(std::ffi::CString),
        Compact(std::net::Ipv4Addr),
        Json(Value),
        Sparse(Sparse),
        Inner(Inner),
        Beside(Beside),
        Untagged(Untagged),
        Flat(Flat),
    }
}

fn of_every_kind() -> Vec<Any> {
    let mut sparse: Vec<_> =
        moods().into_iter().map(|it| Sparse { mood: Some(it), bag: vec![] }).collect();
    sparse.extend([vec![], vec![7]].map(|bag| Sparse { mood: None, bag }));
    let mut all = vec![
        Any::Numbers(u128::MAX, i128::MIN, 'ß', true, -1, Vec3::MAX),
        Any::Nothings(vec![Nothing; 300], [], ((),)),
        Any::Map(BTreeMap::from([((1, ()), ()), ((200, ()), ())])),
        Any::Map(BTreeMap::new()),
        Any::Bytes(std::ffi::CString::new([200, 1]).unwrap()),
        Any::Compact([1, 2, 3, 4].into()),
        Any::Json(json!({"a": [1, -2, 0.5, null, {"b": "c"}], "": {}})),
        Any::Json(json!([[]])),
        Any::Inner(Inner::Wait),
        Any::Inner(Inner::Hold { bag: 1 }),
        Any::Beside(Beside::Wait),
        Any::Untagged(Untagged::Number(3)),
        Any::Untagged(Untagged::Nothing(())),
    ];
    all.extend([None, Some(None), Some(Some(()))].map(Any::Options));
    for mood in moods() {
        all.push(Any::Inner(Inner::Feel { mood: mood.clone() }));
        all.push(Any::Beside(Beside::Feel(mood.clone())));
        all.extend([Any::Untagged(Untagged::Feel(mood.clone())), Any::Mood(mood)]);
    }
    for rest in sparse {
        all.extend([Any::Sparse(rest.clone()), Any::Inner(Inner::Keep(rest.clone()))]);
        all.push(Any::Flat(Flat { hp: 9, rest }));
    }
    all
}

#[test]
fn every_kind_of_serde_value_returns_in_any_company() {
    let all = of_every_kind();
    assert_returns(&all);
    for seed in seeds(50) {
        let mut rng = fastrand::Rng::with_seed(seed);
        assert_returns(&[(); 4].map(|()| all[rng.usize(..all.len())].clone()));
    }

    let ((mut world, grid), mut bytes) = (world_with(&all), Vec::new());
    world.take_grid(grid).unwrap().save(&schema::<Any>(), &mut bytes).unwrap();
    world.put_grid(GridContents::load(&schema::<Any>(), &bytes[..]).unwrap()).unwrap();
    assert!(world.occupants().map(|it| &it.data).eq(&all));
}

#[test]
fn a_flattened_map_may_have_variants_for_keys() {
    data! {
        #[derive(Eq, PartialOrd, Ord)]
        enum Good { Wood, Iron }
        struct Store { hp: u8, #[serde(flatten)] stock: BTreeMap<Good, u32> }
    }
    let stocks = [vec![(Good::Wood, 1)], vec![(Good::Wood, 2), (Good::Iron, 3)], vec![]];
    assert_returns(&stocks.map(|it| Store { hp: 9, stock: it.into_iter().collect() }));
}

#[test]
fn deep_values_return_wherever_in_a_list_they_start() {
    let nested = |levels| (0..levels).fold(json!(1), |inner, _| json!([{ "a": inner }, 2]));
    assert_returns(&[0, 30, 5, 6, 60].map(nested));
}

#[test]
fn floats_keep_their_bits() {
    let bits = [0x7fc0_1234, 0x8000_0000, 1];
    let loaded = reload::<f32, f32>(&bits.map(f32::from_bits)).unwrap();
    assert!(loaded.into_iter().map(f32::to_bits).eq(bits));
}

static NAMES: std::sync::LazyLock<Vec<String>> =
    std::sync::LazyLock::new(|| (0..300).map(|nth| format!("n{nth}")).collect());

#[derive(Clone, Debug, PartialEq, Deserialize)]
enum Wide {
    Variant(usize),
    Fields(u64),
}
impl Serialize for Wide {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let bits = match *self {
            Self::Variant(nth) => return to.serialize_unit_variant("Wide", 0, &NAMES[nth]),
            Self::Fields(bits) => bits,
        };
        let mut fields = to.serialize_struct("Wide", bits.count_ones() as usize)?;
        for (nth, name) in NAMES[..64].iter().enumerate() {
            if bits >> nth & 1 == 1 {
                fields.serialize_field(name, &())
            } else {
                fields.skip_field(name)
            }?;
        }
        fields.end()
    }
}

fn wide() -> Vec<Wide> {
    let mut rng = fastrand::Rng::with_seed(1);
    let fields = (0..300).map(|nth| Wide::Fields(if nth < 64 { 1 << nth } else { rng.u64(..) }));

    (0..300).map(Wide::Variant).chain(fields).chain([Wide::Fields(0)]).collect()
}

/// Over 128 choices or eight optional fields take more than a byte.
#[test]
fn many_variants_and_many_optional_fields_return() {
    let values = wide();
    let expected = values.iter().map(|it| match serde_json::to_value(it).unwrap() {
        Value::String(variant) => json!({ variant: null }),
        fields => fields,
    });
    assert!(reload::<Wide, Value>(&values).unwrap().into_iter().eq(expected));
}

/// Release 0.2 saved these with a writer and layouts that were not ours. Never rewrite the file.
#[test]
fn every_kind_of_value_that_release_0_2_saved_returns() {
    let file = &mut &include_bytes!("fixtures/release-0.2-values.gridforge")[..];
    let world = VoxelWorld::<Occupant<Any>>::load(&schema::<Any>(), &mut *file).unwrap();
    assert!(world.occupants().map(|it| &it.data).eq(&of_every_kind()));
    let world: VoxelWorld = VoxelWorld::load(&schema::<Value>(), file).unwrap();
    let found =
        Vec::from_iter(world.partition_view::<Held<Value>>().iter().map(|it| it.1.0.clone()));
    assert_eq!(found, reload::<Wide, Value>(&wide()).unwrap());
}

#[test]
fn numbers_change_their_type_where_nothing_is_lost() {
    assert_eq!(reload::<_, u8>(&[3.0f32, 255.0]).unwrap(), [3, 255]);
    assert_eq!(reload::<_, i16>(&[Some(7u128)]).unwrap(), [7]);
    assert_eq!(reload::<_, Option<f64>>(&[-2i64]).unwrap(), [Some(-2.0)]);
    assert!(reload::<_, f64>(&[-0.0f32]).unwrap()[0].is_sign_negative());
    assert!(reload::<_, u8>(&[0.5f32]).is_err() && reload::<_, u64>(&[-1i8]).is_err());
}

#[test]
fn a_type_may_change_between_saving_and_loading() {
    data! {
        struct Old { hp: u8, mood: Mood, gone: Vec<Mood>, title: String }
        enum NewMood { Bored, Angry(u32), Calm }
        struct New {
            #[serde(default)]
            mana: u16,
            mood: NewMood,
            #[serde(alias = "title")]
            name: String,
            hp: u64,
        }
    }
    let old = [Mood::Calm, Mood::Angry(2)].map(|mood| Old {
        hp: 7,
        mood,
        gone: moods(),
        title: "a".into(),
    });
    let new = [NewMood::Calm, NewMood::Angry(2)].map(|mood| New {
        mana: 0,
        mood,
        name: "a".into(),
        hp: 7,
    });
    assert_eq!(reload::<Old, New>(&old).unwrap(), new);
}

#[test]
fn a_change_that_loses_something_is_refused_with_its_cause() {
    data! {
        struct Old { hp: u16 }
        struct Grown { hp: u16, mana: u8 }
        struct Narrowed { hp: u8 }
        enum Fewer { Angry(u8) }
    }
    let errors = [
        (reload::<_, Grown>(&[Old { hp: 1 }]).unwrap_err(), "missing field `mana`"),
        (reload::<_, Narrowed>(&[Old { hp: 300 }]).unwrap_err(), "`300`, expected u8"),
        (reload::<_, u8>(&moods()).unwrap_err(), "expected u8"),
        (reload::<_, Fewer>(&moods()).unwrap_err(), "unknown variant `Calm`"),
        (reload::<_, [u8; 2]>(&[[1u8, 2, 3]; 2]).unwrap_err(), "more parts than its type"),
        (reload::<_, [u8; 2]>(&[[1u8]; 2]).unwrap_err(), "invalid length 1"),
    ];
    for (error, cause) in errors {
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_users_own_error_keeps_its_message() {
    data! { #[serde(try_from = "i32")] struct Positive(i32); }
    impl TryFrom<i32> for Positive {
        type Error = String;

        fn try_from(value: i32) -> Result<Self, String> {
            if value > 0 { Ok(Self(value)) } else { Err(format!("{value} is not positive")) }
        }
    }
    let error = reload::<_, Positive>(&[-3]).unwrap_err();
    assert!(error.to_string().ends_with("-3 is not positive"), "{error}");
    let first = VoxelWorld::<Occupant<Positive>>::load(
        &schema::<u8>(),
        &include_bytes!("fixtures/version-1.gridforge")[..],
    );
    assert!(first.unwrap_err().to_string().ends_with("is not positive"));

    let error = save(&[Mood::Loading]).unwrap_err();
    assert!(error.to_string().ends_with("Mood::Loading cannot be serialized"), "{error}");
}

#[test]
fn names_are_stored_once_and_a_byte_takes_about_a_byte() {
    let bytes = save(&vec![Mood::Wary { of: String::new() }; 10_000]).unwrap();
    assert_eq!(bytes.windows(4).filter(|it| it == b"Wary").count(), 1);

    data! { enum Block { Air, Rock } }
    let (mut world, mut rng): (VoxelWorld, _) = (VoxelWorld::new(), fastrand::Rng::with_seed(1));
    let grid = world.add_grid(GridConfiguration::new([0.0; 3], [1000.0, 0.0, 1000.0])).unwrap();
    let mut before = 0;
    let mut growth = |world: &VoxelWorld| {
        let mut bytes = Vec::new();
        world.save(&schema::<u8>().partition::<Held<Block>>("block"), &mut bytes).unwrap();
        bytes.len() - std::mem::replace(&mut before, bytes.len())
    };
    world
        .set_obstacles(grid, ObstacleToken::new(1), gridforge::ObstacleMask::ALL, |_| rng.bool())
        .unwrap();
    assert!(growth(&world) < 150_000);
    world.fill_partition(grid, |_| Held(rng.u8(..))).unwrap();
    assert!(growth(&world) < 1_010_000);
    // The worst case for runs: every other voxel.
    let voxels: Vec<_> = world.grid(grid).unwrap().voxels().map(|it| it.index()).collect();
    for index in voxels.into_iter().step_by(2) {
        let block = Held(if rng.bool() { Block::Air } else { Block::Rock });
        assert!(world.add_partition(WorldVoxelIndex::new(grid, index), block).is_ok());
    }
    assert!(growth(&world) < 1_510_000);
}

#[test]
fn a_checksum_builder_own_data_is_free_of_history_and_sees_every_change() {
    let sum = |world: &VoxelWorld<Occupant<u8>>| {
        world.checksum_builder().occupants(|it| it.data).partition(|it: &Held<u8>| it.0).finish()
    };
    let (world, _) = world_with(&[1u8, 2, 3]);
    let mut other = VoxelWorld::new();
    let scrap = other.add_grid(GridConfiguration::new([9.0; 3], [10.0; 3])).unwrap();
    let grid = other.add_grid(GridConfiguration::new([0.0; 3], [3.0, 0.0, 0.0])).unwrap();
    other.remove_grid(scrap);
    other.fill_partition(grid, |index| Held(index.x as u8 + 1)).unwrap();
    for &occupant in world.occupants().collect::<Vec<_>>().into_iter().rev() {
        other.register(occupant).unwrap();
    }
    assert_eq!(sum(&other), sum(&world));
    assert_eq!(world.checksum_builder().finish(), world.checksum());

    let (mut swapped_data, mut swapped_voxels) = (other.clone(), other.clone());
    swapped_data.update_all(|it| it.data = 4 - it.data);
    swapped_voxels.partition_view_mut::<Held<u8>>().as_mut_slice(grid).unwrap().swap(0, 1);
    for changed in [swapped_data, swapped_voxels] {
        assert_eq!(changed.checksum(), world.checksum());
        assert_ne!(sum(&changed), sum(&world));
    }
    let with = |value: &[&str]| world.checksum_builder().value(value).finish();
    assert_ne!(with(&["a", "bc"]), with(&["ab", "c"]));
}
