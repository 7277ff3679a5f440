//! A picture that is being drawn.

use glam::{Vec2, Vec3A};

use crate::{
    bounds::Bounds,
    canvas::Canvas,
    colour::pack,
    draw::{Ball, Corner, Weights},
    land::Wild,
    lens::{Lens, Window},
    light::Lighting,
    model::Skin,
    writing::Writing,
};

/// The faces that every frame starts with.
pub(crate) const GROUND: usize = 1;
pub(crate) const WATER: usize = 2;

/// What a face is part of. The numbers are places in lists, or tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Sky,
    Ground,
    Water,
    Wild(Wild, u32),
    Object(u32),
    Fruit(u32, u16),
    Avatar(u32),
    Animal(u32),
}

/// How to colour a face's pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Look {
    Sky,
    Ground,
    Water,
    /// All in this packed colour, which is lit and hazed.
    Flat(u32),
    /// A place in [`Frame::details`].
    Detail(u32),
    /// A place in [`Frame::balls`].
    Ball(u32),
}

/// Something that has won a pixel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Face {
    pub(crate) subject: Subject,
    pub(crate) look: Look,
}

/// A triangle whose colour varies.
pub(crate) struct Detail<'a> {
    pub(crate) weights: Weights,
    /// At each corner, lit.
    pub(crate) colours: [Vec3A; 3],
    pub(crate) places: [Vec2; 3],
    /// The share of a texture's side that a pixel at depth 1 covers.
    pub(crate) footprint: f32,
    pub(crate) pattern: Pattern<'a>,
}

pub(crate) enum Pattern<'a> {
    None,
    Texture(&'a Skin),
    /// A place in [`Frame::writings`].
    Writing(usize),
}

pub(crate) struct Frame<'a> {
    pub(crate) lens: Lens,
    pub(crate) lighting: &'a Lighting,
    pub(crate) canvas: Canvas,
    pub(crate) faces: Vec<Face>,
    pub(crate) details: Vec<Detail<'a>>,
    pub(crate) balls: Vec<Ball>,
    pub(crate) writings: Vec<Writing>,
    /// Room for the corners of one cluster of triangles.
    pub(crate) corners: Vec<Corner>,
    /// Whether what is hidden is skipped. Tests turn that off, to show that it changes nothing.
    culls: bool,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(lens: Lens, lighting: &'a Lighting, culls: bool) -> Self {
        let first =
            [(Subject::Sky, Look::Sky), (Subject::Ground, Look::Ground), (Subject::Water, Look::Water)];
        Self {
            canvas: Canvas::new(lens.width, lens.height, 1.0 / lens.far),
            lens,
            lighting,
            faces: first.map(|(subject, look)| Face { subject, look }).into(),
            details: Vec::new(),
            balls: Vec::new(),
            writings: Vec::new(),
            corners: Vec::new(),
            culls,
        }
    }

    /// The window of a box in the world's frame, unless it is out of view or hidden.
    #[inline]
    pub(crate) fn sees(&self, bounds: &Bounds) -> Option<Window> {
        self.through(self.lens.window(bounds))
    }

    /// Keeps a window unless it is hidden. Only its `nearest` may be used, and only to skip work.
    #[inline]
    pub(crate) fn through(&self, window: Option<Window>) -> Option<Window> {
        if !self.culls {
            return Some(Window { left: 0, top: 0, right: 0, bottom: 0, nearest: self.lens.near });
        }
        window.filter(|window| !self.canvas.hides(window))
    }

    /// See [`Lens::may_see`].
    #[inline]
    pub(crate) fn may_see(&self, centre: Vec3A, radius: f32) -> bool {
        !self.culls || self.lens.may_see(centre, radius)
    }

    /// Whether something of this radius, at this depth, is too small to be drawn.
    #[inline]
    pub(crate) fn is_speck(&self, radius: f32, depth: f32) -> bool {
        radius * self.lens.focal < depth * 0.5
    }

    /// Adds a face of one colour, with a normal in the world's frame.
    #[inline]
    pub(crate) fn add_flat(&mut self, subject: Subject, colour: Vec3A, normal: Vec3A, depth: f32) {
        let colour = self.lighting.hazed(colour * self.lighting.on(normal), depth);
        self.faces.push(Face { subject, look: Look::Flat(pack(colour)) });
    }
}
