//! A server that streams grids around its players, and tells each client who is in view.
//!
//! `streaming.rs` takes and puts the grids. `server.rs` turns sensors into messages. At the end, the
//! first player's chunk goes through bytes to a second world, as it would to another server.

mod client;
mod server;
mod streaming;

#[path = "../support/cli.rs"]
mod cli;

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Parser, value_parser};
use gridforge::{GridContents, SnapshotSchema, VoxelOccupant, VoxelWorld};

use crate::client::Client;
use crate::server::{Entity, Server};

/// Streams a world around moving players, and checks every client's mirror after each tick.
#[derive(Parser)]
struct Args {
    /// Players, each with a client
    #[arg(long, default_value_t = 12, value_parser = value_parser!(u64).range(1..=1000))]
    players: u64,
    /// Creatures in the whole world, loaded or not
    #[arg(long, default_value_t = 20_000, value_parser = value_parser!(u64).range(..=1_000_000))]
    creatures: u64,
    /// How long to run
    #[arg(long, default_value_t = 1000)]
    ticks: u32,
    /// Decides where everyone starts and goes
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn main() -> ExitCode {
    cli::report(run(&Args::parse()))
}

fn run(args: &Args) -> Result<String> {
    let mut server = Server::new(args.players, args.creatures, args.seed)?;
    let mut clients: Vec<_> = (0..args.players).map(|id| Client::new(id.into())).collect();
    let progress = cli::progress("ticks", args.ticks as usize);
    for tick in 1..=args.ticks {
        for (client, messages) in clients.iter_mut().zip(server.tick()?) {
            messages
                .into_iter()
                .try_for_each(|message| client.receive(message))
                .and_then(|()| client.check(&server.world))
                .with_context(|| format!("tick {tick}, player {}", client.player))?;
        }
        progress.inc(1);
    }

    let streamer = &server.streamer;
    let live = server.world.occupants().len();
    let mut second = VoxelWorld::new();
    let bytes = hand_over(&mut server.world, &mut second)?;
    let everyone = server.world.occupants().chain(streamer.parked()).chain(second.occupants());
    let mut ids: Vec<_> = everyone.map(|entity| entity.global_id().get()).collect();
    ids.sort_unstable();
    ensure!(ids.into_iter().eq(0..args.players + args.creatures), "someone was lost or copied");

    let spawns: u64 = clients.iter().map(|client| client.spawns).sum();
    let despawns: u64 = clients.iter().map(|client| client.despawns).sum();
    let parked = streamer.parked().count();
    let lines = [
        format!("ticks: {}", args.ticks),
        format!("grids: {} loaded, {} unloaded", streamer.loads, streamer.unloads),
        format!("messages: {spawns} spawns, {despawns} despawns"),
        format!("entities: {live} live, {parked} parked, none lost"),
        format!("mirrors: all {} matched on every tick", clients.len()),
        format!("handed over: {} entities in {bytes} bytes", second.occupants().len()),
    ];
    Ok(lines.join("\n"))
}

/// Moves the first player's chunk to another world, and returns the size of the message.
fn hand_over(from: &mut VoxelWorld<Entity>, to: &mut VoxelWorld<Entity>) -> Result<usize> {
    let contents = from.home(0).and_then(|home| from.take_grid(home.grid()));
    let schema = SnapshotSchema::new();
    let mut bytes = Vec::new();
    contents.context("the first player is gone")?.save(&schema, &mut bytes)?;
    to.put_grid(GridContents::load(&schema, bytes.as_slice())?)?;
    Ok(bytes.len())
}
