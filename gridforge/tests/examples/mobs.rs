use rstest::rstest;

use crate::program::{Scratch, run};

#[rstest]
fn mobs_of_both_sizes_reach_a_player_who_digs_and_builds(#[values("1", "2")] seed: &str) {
    let [first, second] = [(); 2].map(|()| run("mobs", &["--seed", seed, "--mobs", "12"]));
    assert_eq!(first.value("checksum"), second.value("checksum"));
    assert!(first.numbers("blocks").iter().all(|&count| count > 10), "{}", first.summary());
    for kind in ["zombies", "spiders"] {
        let [reached, all] = first.numbers(kind)[..] else { panic!("{}", first.summary()) };
        assert!(reached * 2 > all, "{}", first.summary());
    }
}

#[test]
fn it_draws_the_chase_or_says_why_not() {
    let [gif, png] = [(); 2].map(|()| Scratch::new(""));
    assert_eq!(
        run("mobs", &["--ticks", "9", "--gif", &gif.path, "--png", &png.path]).value("chunks"),
        "12"
    );
    let frames = gif::Decoder::new(std::fs::File::open(&gif.path).unwrap()).unwrap();
    assert_eq!(frames.into_iter().map(Result::unwrap).count(), 3);
    assert!(std::fs::read(&png.path).unwrap().starts_with(b"\x89PNG"));
    run("mobs", &["--ticks", "1", "--png", "no/such/folder.png"]).assert_error("cannot write");
    run("mobs", &["--mobs", "0"]).assert_error("--mobs");
}
