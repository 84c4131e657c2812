//! Five scenes on GridForge's public API. The page in `../web` sends them input and draws for them.

mod dig;
mod explorer;
mod flock;
mod pen;
mod rts;
mod shooter;

use gridforge::plane::Vec2;
use wasm_bindgen::prelude::*;

use crate::pen::Pen;

type Result<T = (), E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// A finger or mouse button that is down, in world units.
#[derive(Clone, Copy)]
struct Drag {
    start: Vec2,
    /// Where it was at the event before.
    last: Vec2,
    now: Vec2,
    /// Whether it has only just come down.
    is_new: bool,
}

trait Scene {
    /// Takes the value of one of the page's controls.
    fn set(&mut self, control: &str, value: &str) -> Result;

    /// `None` when the pointer is lifted.
    fn drag(&mut self, drag: Option<Drag>) -> Result;

    /// The direction that the keys point in.
    fn steer(&mut self, _direction: Vec2) {}

    fn tick(&mut self) -> Result;

    fn draw(&mut self, pen: &Pen);

    /// What the scene has found, and below that the call which found it.
    fn report(&self) -> [String; 2];
}

/// The scene that is showing.
#[wasm_bindgen]
pub struct Playground {
    scene: Box<dyn Scene>,
    drag: Option<Drag>,
}

fn thrown(error: Box<dyn std::error::Error>) -> JsError {
    JsError::new(&error.to_string())
}

#[wasm_bindgen]
impl Playground {
    /// The size is that of the view, in world units.
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, width: f32, height: f32) -> Result<Self, JsError> {
        let size = Vec2::new(width, height);
        let scene: Box<dyn Scene> = match name {
            "flock" => Box::new(flock::Flock::new(size)),
            "rts" => Box::new(rts::Rts::new(size).map_err(thrown)?),
            "dig" => Box::new(dig::Dig::new(size).map_err(thrown)?),
            "shooter" => Box::new(shooter::Shooter::new(size).map_err(thrown)?),
            "explorer" => Box::new(explorer::Explorer::new(size)),
            _ => return Err(JsError::new(&format!("no scene is called {name}"))),
        };
        Ok(Self { scene, drag: None })
    }

    pub fn set(&mut self, control: &str, value: &str) -> Result<(), JsError> {
        self.scene.set(control, value).map_err(thrown)
    }

    pub fn drag(&mut self, x: f32, y: f32) -> Result<(), JsError> {
        let now = Vec2::new(x, y);
        let start = self.drag.map_or(now, |it| it.start);
        let last = self.drag.map_or(now, |it| it.now);
        self.drag = Some(Drag { start, last, now, is_new: self.drag.is_none() });
        self.scene.drag(self.drag).map_err(thrown)
    }

    pub fn lift(&mut self) -> Result<(), JsError> {
        self.drag = None;
        self.scene.drag(None).map_err(thrown)
    }

    pub fn steer(&mut self, x: f32, y: f32) {
        self.scene.steer(Vec2::new(x, y).normalize_or_zero());
    }

    pub fn tick(&mut self) -> Result<(), JsError> {
        self.scene.tick().map_err(thrown)
    }

    pub fn draw(&mut self, pen: &Pen) {
        self.scene.draw(pen);
    }

    pub fn report(&self) -> Vec<String> {
        self.scene.report().into()
    }
}

/// A point in the square from 0 to 1.
fn random(rng: &mut fastrand::Rng) -> Vec2 {
    Vec2::new(rng.f32(), rng.f32())
}
