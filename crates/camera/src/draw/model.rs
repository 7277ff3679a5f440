//! One copy of a model, in as much detail as its size in the picture calls for.

use glam::{Affine3A, Vec3A};

use super::{Corner, Weights};
use crate::{
    bounds::Pose,
    colour::unpack,
    frame::{Detail, Face, Frame, Look, Pattern, Subject},
    lens::Window,
    model::{Mesh, Model, Role, SPRITE_SIDE, Triangle},
    numbers::within,
    writing::Writing,
};

/// How many pixels a corner may move when a mesh is simplified.
const TOLERANCE: f32 = 1.5;
/// A triangle that is deeper than this is hazed pixel by pixel.
const DEEP: f32 = 8.0;

/// What sets one copy apart.
#[derive(Clone, Copy)]
pub(crate) struct Coat<'a> {
    pub(crate) subject: Subject,
    /// In place of the colour of the model's paint.
    pub(crate) paint: Option<Vec3A>,
    /// The label and text for its screen.
    pub(crate) words: Option<(&'a str, &'a str)>,
}

impl Coat<'_> {
    pub(crate) fn plain(subject: Subject) -> Self {
        Self { subject, paint: None, words: None }
    }
}

/// A copy that is being drawn as triangles.
struct Instance<'a, 'b> {
    model: &'a Model,
    pose: &'b Pose,
    coat: &'b Coat<'b>,
    view: Affine3A,
    /// Its place in [`Frame::writings`], once some of its screen has been drawn.
    writing: Option<usize>,
}

impl<'a> Frame<'a> {
    pub(crate) fn model(&mut self, model: &'a Model, pose: &Pose, coat: &Coat) {
        let view = self.lens.view(pose);
        let (centre, radius) = (view.transform_point3a(model.bounds.centre()), model.radius * pose.scale);
        if self.is_speck(radius, centre.z) {
            return;
        }
        let Some(window) = self.lens.window_in(&view, &model.bounds) else { return };
        if self.through(Some(window)).is_none() {
            return;
        }
        if window.nearest > self.lens.near && radius * 2.0 * self.lens.focal < SPRITE_SIDE as f32 * centre.z {
            self.sprite(model, pose, coat, centre, &window);
        } else {
            let mesh = model.mesh(TOLERANCE * window.nearest / (self.lens.focal * pose.scale));
            self.mesh(mesh, &mut Instance { model, pose, coat, view, writing: None });
        }
    }

    /// `centre` is the model's, in lens space.
    fn sprite(&mut self, model: &Model, pose: &Pose, coat: &Coat, centre: Vec3A, window: &Window) {
        let (lens, radius) = (&self.lens, model.radius * pose.scale);
        let ahead = pose.turn.transpose() * (lens.rays * centre);
        let (sprite, axes) = model.sprite(ahead);
        // From a step across the picture, at the centre's depth, to a step across the sprite.
        let half = SPRITE_SIDE as f32 / 2.0;
        let axes = pose.turn * axes;
        let steps = axes.transpose() * lens.rays * (centre.z * half / radius);
        let (across, down) = (steps.x_axis, steps.y_axis);
        let origin = Vec3A::splat(half) - across * (centre.x / centre.z) - down * (centre.y / centre.z);
        let slant = radius * axes.z_axis.dot(lens.axes.z_axis);
        let nearest_there = 1.0 / window.nearest;
        for row in window.top..window.bottom {
            for column in window.left..window.right {
                let pixel = row * self.canvas.width + column;
                if self.canvas.nearness(pixel) >= nearest_there {
                    continue;
                }
                let at = origin + across * column as i32 as f32 + down * row as i32 as f32;
                let Some(dot) = sprite.dot(at.x, at.y) else { continue };
                let depth = within(centre.z + dot.depth() * slant, window.nearest, f32::MAX);
                if 1.0 / depth > self.canvas.nearness(pixel) {
                    self.canvas.set(pixel, 1.0 / depth, self.faces.len());
                    self.add_flat(
                        coat.subject,
                        dot.colour(model, coat.paint),
                        pose.turn * dot.normal(),
                        depth,
                    );
                }
            }
        }
    }

    fn mesh(&mut self, mesh: &Mesh, copy: &mut Instance<'a, '_>) {
        let mut corners = std::mem::take(&mut self.corners);
        let model = copy.model;
        let eye = copy.pose.turn.transpose() * (self.lens.eye - copy.pose.position) / copy.pose.scale;
        mesh.visit(eye, &mut |bounds, cluster| {
            if self.through(self.lens.window_in(&copy.view, bounds)).is_none() {
                return false;
            }
            let Some(cluster) = cluster else { return true };
            corners.clear();
            corners.extend(
                cluster
                    .points
                    .iter()
                    .map(|&point| Corner::new(copy.view.transform_point3a(point), &self.lens)),
            );
            for facet in &cluster.facets {
                let [a, b, c] = facet.corners;
                let three = [&corners[usize::from(a)], &corners[usize::from(b)], &corners[usize::from(c)]];
                let Some(fronts) = Corner::fronts(three).filter(|&fronts| fronts | facet.is_two_sided) else {
                    continue;
                };
                let triangle = &model.triangles[facet.triangle as usize];
                let won = if mesh.has_holes && model.material(triangle).cutoff.is_some() {
                    self.cutout(three, triangle, model, copy.pose.scale)
                } else {
                    self.triangle(three, self.faces.len(), None)
                };
                if won {
                    self.add_face(three, triangle, if fronts { 1.0 } else { -1.0 }, copy);
                }
            }
            true
        });
        self.corners = corners;
    }

    fn cutout(&mut self, corners: [&Corner; 3], triangle: &Triangle, model: &Model, scale: f32) -> bool {
        let weights = Weights::new(corners.map(|corner| corner.at));
        let depth = corners[0].at.z.min(corners[1].at.z).min(corners[2].at.z);
        let footprint = triangle.stretch * depth / (self.lens.focal * scale);
        let is_solid = |column, row| model.is_solid(triangle, weights.at(column, row), footprint);
        self.triangle(corners, self.faces.len(), Some(&is_solid))
    }

    /// `side` is -1 if its back is seen.
    #[inline]
    fn add_face(
        &mut self,
        [a, b, c]: [&Corner; 3],
        triangle: &Triangle,
        side: f32,
        copy: &mut Instance<'a, '_>,
    ) {
        let Instance { model, pose, coat, .. } = *copy;
        let material = model.material(triangle);
        let base = material.colour_with(coat.paint);
        let words = coat.words.filter(|_| material.role == Role::Screen);
        let (least, most) = (a.at.min(b.at).min(c.at).z, a.at.max(b.at).max(c.at).z);
        if let Some(tint) = triangle.tint.filter(|_| words.is_none() && most - least < DEEP) {
            let normal = pose.turn * Vec3A::from(triangle.normal) * side;
            return self.add_flat(coat.subject, base * unpack(tint), normal, least.max(0.0));
        }
        let vertices = model.vertices_of(triangle);
        let (colours, pattern) = if let Some((label, text)) = words {
            let writing = *copy.writing.get_or_insert_with(|| {
                self.writings.push(Writing::new(label, text, model.screen_aspect));
                self.writings.len() - 1
            });
            // A screen shines by itself.
            ([Vec3A::ONE; 3], Pattern::Writing(writing))
        } else {
            let lit = vertices.map(|vertex| {
                base * vertex.colour() * self.lighting.on(pose.turn * vertex.normal_on(triangle) * side)
            });
            (lit, material.skin.as_ref().map_or(Pattern::None, Pattern::Texture))
        };
        self.faces.push(Face { subject: coat.subject, look: Look::Detail(self.details.len() as u32) });
        self.details.push(Detail {
            weights: Weights::new([a.at, b.at, c.at]),
            colours,
            places: vertices.map(|vertex| vertex.place),
            footprint: triangle.stretch / (self.lens.focal * pose.scale),
            pattern,
        });
    }
}
