use std::fs::File;

use crate::program::{Scratch, run};

#[test]
fn birds_come_to_fly_together_and_a_film_changes_nothing() {
    let (film, args) = (Scratch::new(""), ["--birds", "400", "--ticks", "400"]);
    let [plain, filmed] =
        [run("flock", &args), run("flock", &[&args[..], &["--gif", &film.path]].concat())];
    assert_eq!(plain.value("checksum"), filmed.value("checksum"));
    assert!(plain.numbers("agreement").last().unwrap() > &70, "{}", plain.summary());

    let frames = gif::Decoder::new(File::open(&film.path).unwrap()).unwrap().into_iter();
    let drawn: Vec<_> =
        frames.map(|it| it.unwrap().buffer.iter().filter(|&&pixel| pixel > 0).count()).collect();
    assert!(drawn.len() == 100 && drawn.iter().all(|&pixels| pixels > 400), "{drawn:?}");
}

#[test]
fn one_bird_flies_alone_and_bad_arguments_are_refused() {
    assert_eq!(run("flock", &["--birds", "1"]).value("birds"), "1");
    run("flock", &["--birds", "0"]).assert_error("--birds");
    run("flock", &["--gif", "no/such/folder.gif"]).assert_error("cannot write no/such/folder.gif");
}
