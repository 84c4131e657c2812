use crate::program::run;

const SMALL: [&str; 6] = ["--players", "4", "--creatures", "5000", "--ticks", "400"];

#[test]
fn streaming_loses_nobody_and_mirrors_match() {
    let run = run("interest", &SMALL);
    assert_eq!(run.numbers("entities").iter().sum::<u64>(), 5004);
    assert_eq!(run.value("mirrors"), "all 4 matched on every tick");
    assert!(
        matches!(run.numbers("handed over")[..], [entities, bytes] if entities > 1 && bytes > 30 * entities)
    );
    for key in ["grids", "messages"] {
        let [came, went] = run.numbers(key)[..] else { panic!("{}", run.summary()) };
        assert!(came > went && went > 100, "{}", run.summary());
    }
}

#[test]
fn runs_repeat_exactly() {
    assert_eq!(run("interest", &SMALL).summary(), run("interest", &SMALL).summary());
}

#[test]
fn a_lone_player_hears_nothing() {
    let run = run("interest", &["--players", "1", "--creatures", "0"]);
    assert_eq!(run.value("messages"), "0 spawns, 0 despawns");
    assert_eq!(run.value("entities"), "1 live, 0 parked, none lost");
}

#[test]
fn absurd_sizes_are_refused() {
    run("interest", &["--players", "0"]).assert_error("--players");
    run("interest", &["--creatures", "99999999999"]).assert_error("--creatures");
}
