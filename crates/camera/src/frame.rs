//! A picture that is being drawn.

use glam::{Vec2, Vec3A};

use crate::{
    bounds::Bounds,
    canvas::Canvas,
    colour::pack,
    draw::{Barycentric, ProjectedVertex, Sphere},
    land::CoverKind,
    lens::{Lens, ScreenRect},
    light::Lighting,
    model::TextureBinding,
    screen_text::ScreenText,
};

/// The faces that every frame starts with.
pub(crate) const GROUND: usize = 1;
pub(crate) const WATER: usize = 2;

/// What a face is part of. The numbers are indices into lists, or tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Sky,
    Ground,
    Water,
    Cover(CoverKind, u32),
    Object(u32),
    Fruit(u32, u16),
    Avatar(u32),
    Animal(u32),
}

/// How to colour a face's pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Shading {
    Sky,
    Ground,
    Water,
    /// All in this packed colour, which is lit and hazed.
    Flat(u32),
    /// An index into [`Frame::shaded_triangles`].
    ShadedTriangle(u32),
    /// An index into [`Frame::spheres`].
    Sphere(u32),
}

/// A surface that is visible in at least one pixel, or was until something nearer was drawn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Face {
    pub(crate) subject: Subject,
    pub(crate) shading: Shading,
}

/// A triangle whose colour varies.
pub(crate) struct ShadedTriangle<'a> {
    pub(crate) weights: Barycentric,
    /// The lit colour at each corner.
    pub(crate) colours: [Vec3A; 3],
    pub(crate) uvs: [Vec2; 3],
    /// The share of a texture's side that a pixel at depth 1 covers.
    pub(crate) footprint: f32,
    pub(crate) pattern: Pattern<'a>,
}

pub(crate) enum Pattern<'a> {
    None,
    Texture(&'a TextureBinding),
    /// An index into [`Frame::screen_texts`].
    ScreenText(usize),
}

pub(crate) struct Frame<'a> {
    pub(crate) lens: Lens,
    pub(crate) lighting: &'a Lighting,
    pub(crate) canvas: Canvas,
    pub(crate) faces: Vec<Face>,
    pub(crate) shaded_triangles: Vec<ShadedTriangle<'a>>,
    pub(crate) spheres: Vec<Sphere>,
    pub(crate) screen_texts: Vec<ScreenText>,
    /// Scratch space for the corners of one cluster of triangles.
    pub(crate) corners: Vec<ProjectedVertex>,
    /// Whether what is hidden is skipped. Tests turn that off, to show that it changes nothing.
    culls: bool,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(lens: Lens, lighting: &'a Lighting, culls: bool) -> Self {
        let first = [
            (Subject::Sky, Shading::Sky),
            (Subject::Ground, Shading::Ground),
            (Subject::Water, Shading::Water),
        ];
        Self {
            canvas: Canvas::new(lens.width, lens.height, 1.0 / lens.far),
            lens,
            lighting,
            faces: first.map(|(subject, shading)| Face { subject, shading }).into(),
            shaded_triangles: Vec::new(),
            spheres: Vec::new(),
            screen_texts: Vec::new(),
            corners: Vec::new(),
            culls,
        }
    }

    /// The pixels that a box in the world's frame may cover, unless it is out of view or hidden.
    #[inline]
    pub(crate) fn visible_rect(&self, bounds: &Bounds) -> Option<ScreenRect> {
        self.unless_hidden(self.lens.rect(bounds))
    }

    /// Keeps a rectangle unless it is hidden. Only the result's `nearest` may be used, and only to skip work.
    #[inline]
    pub(crate) fn unless_hidden(&self, rect: Option<ScreenRect>) -> Option<ScreenRect> {
        if !self.culls {
            return Some(ScreenRect { left: 0, top: 0, right: 0, bottom: 0, nearest: self.lens.near });
        }
        rect.filter(|rect| !self.canvas.hides(rect))
    }

    /// See [`Lens::may_see`].
    #[inline]
    pub(crate) fn may_see(&self, centre: Vec3A, radius: f32) -> bool {
        !self.culls || self.lens.may_see(centre, radius)
    }

    /// Whether something of this radius, at this depth, is too small to be drawn.
    #[inline]
    pub(crate) fn is_too_small(&self, radius: f32, depth: f32) -> bool {
        radius * self.lens.focal < depth * 0.5
    }

    /// Adds a face of one colour, with a normal in the world's frame.
    #[inline]
    pub(crate) fn add_flat(&mut self, subject: Subject, colour: Vec3A, normal: Vec3A, depth: f32) {
        let colour = self.lighting.hazed(colour * self.lighting.on(normal), depth);
        self.faces.push(Face { subject, shading: Shading::Flat(pack(colour)) });
    }
}
