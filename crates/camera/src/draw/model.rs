//! Draws one instance of a model, in as much detail as its size in the picture calls for.

use glam::{Affine3A, Vec3A};

use super::{Barycentric, ProjectedVertex};
use crate::{
    bounds::Pose,
    colour::unpack,
    frame::{Face, Frame, Pattern, ShadedTriangle, Shading, Subject},
    lens::ScreenRect,
    math::clamp_or_low,
    model::{Mesh, Model, Role, SPRITE_SIDE, Triangle},
    screen_text::ScreenText,
};

/// How many pixels a corner may move when a mesh is simplified.
const TOLERANCE: f32 = 1.5;
/// A triangle that is deeper than this is hazed pixel by pixel.
const MAX_FLAT_DEPTH: f32 = 8.0;

/// What differs between instances of one model.
#[derive(Clone, Copy)]
pub(crate) struct InstanceStyle<'a> {
    pub(crate) subject: Subject,
    /// Replaces the colour of the model's paint material.
    pub(crate) paint: Option<Vec3A>,
    /// The label and text for its screen.
    pub(crate) words: Option<(&'a str, &'a str)>,
}

impl InstanceStyle<'_> {
    pub(crate) fn plain(subject: Subject) -> Self {
        Self { subject, paint: None, words: None }
    }
}

/// An instance that is being drawn as triangles.
struct Instance<'a, 'b> {
    model: &'a Model,
    pose: &'b Pose,
    style: &'b InstanceStyle<'b>,
    view: Affine3A,
    /// Its index in [`Frame::screen_texts`], once some of its screen has been drawn.
    screen_text: Option<usize>,
}

impl<'a> Frame<'a> {
    pub(crate) fn draw_model(&mut self, model: &'a Model, pose: &Pose, style: &InstanceStyle) {
        let view = self.lens.view(pose);
        let centre = view.transform_point3a(model.bounds.centre());
        let radius = model.radius * pose.scale;
        if self.is_too_small(radius, centre.z) {
            return;
        }
        let Some(rect) = self.lens.rect_in(&view, &model.bounds) else { return };
        if self.unless_hidden(Some(rect)).is_none() {
            return;
        }
        if rect.nearest > self.lens.near && radius * 2.0 * self.lens.focal < SPRITE_SIDE as f32 * centre.z {
            self.draw_sprite(model, pose, style, centre, &rect);
        } else {
            let mesh = model.mesh(TOLERANCE * rect.nearest / (self.lens.focal * pose.scale));
            self.draw_mesh(mesh, &mut Instance { model, pose, style, view, screen_text: None });
        }
    }

    /// `centre` is the model's, in lens space.
    fn draw_sprite(
        &mut self,
        model: &Model,
        pose: &Pose,
        style: &InstanceStyle,
        centre: Vec3A,
        rect: &ScreenRect,
    ) {
        let lens = &self.lens;
        let radius = model.radius * pose.scale;
        let ahead = pose.orientation.transpose() * (lens.rays * centre);
        let (sprite, axes) = model.sprite(ahead);
        // From a step across the picture, at the centre's depth, to a step across the sprite.
        let half = SPRITE_SIDE as f32 / 2.0;
        let axes = pose.orientation * axes;
        let steps = axes.transpose() * lens.rays * (centre.z * half / radius);
        let (across, down) = (steps.x_axis, steps.y_axis);
        let origin = Vec3A::splat(half) - across * (centre.x / centre.z) - down * (centre.y / centre.z);
        let slant = radius * axes.z_axis.dot(lens.axes.z_axis);
        let nearest_there = 1.0 / rect.nearest;
        for row in rect.top..rect.bottom {
            for column in rect.left..rect.right {
                let pixel = row * self.canvas.width + column;
                if self.canvas.nearness(pixel) >= nearest_there {
                    continue;
                }
                let at = origin + across * column as i32 as f32 + down * row as i32 as f32;
                let Some(texel) = sprite.texel(at.x, at.y) else { continue };
                let depth = clamp_or_low(centre.z + texel.depth() * slant, rect.nearest, f32::MAX);
                if 1.0 / depth > self.canvas.nearness(pixel) {
                    self.canvas.set(pixel, 1.0 / depth, self.faces.len());
                    self.add_flat(
                        style.subject,
                        texel.colour(model, style.paint),
                        pose.orientation * texel.normal(),
                        depth,
                    );
                }
            }
        }
    }

    fn draw_mesh(&mut self, mesh: &Mesh, instance: &mut Instance<'a, '_>) {
        let mut corners = std::mem::take(&mut self.corners);
        let model = instance.model;
        let eye = instance.pose.orientation.transpose() * (self.lens.eye - instance.pose.position)
            / instance.pose.scale;
        mesh.visit(eye, &mut |bounds, cluster| {
            if self.unless_hidden(self.lens.rect_in(&instance.view, bounds)).is_none() {
                return false;
            }
            let Some(cluster) = cluster else { return true };
            corners.clear();
            corners.extend(
                cluster
                    .points
                    .iter()
                    .map(|&point| ProjectedVertex::new(instance.view.transform_point3a(point), &self.lens)),
            );
            for facet in &cluster.facets {
                let [a, b, c] = facet.corners;
                let three = [&corners[usize::from(a)], &corners[usize::from(b)], &corners[usize::from(c)]];
                let Some(is_front) =
                    ProjectedVertex::is_front_facing(three).filter(|&is_front| is_front | facet.is_two_sided)
                else {
                    continue;
                };
                let triangle = &model.triangles[facet.triangle as usize];
                let won = if mesh.has_holes && model.material(triangle).cutoff.is_some() {
                    self.draw_cutout(three, triangle, model, instance.pose.scale)
                } else {
                    self.draw_triangle(three, self.faces.len(), None)
                };
                if won {
                    self.add_face(three, triangle, if is_front { 1.0 } else { -1.0 }, instance);
                }
            }
            true
        });
        self.corners = corners;
    }

    fn draw_cutout(
        &mut self,
        corners: [&ProjectedVertex; 3],
        triangle: &Triangle,
        model: &Model,
        scale: f32,
    ) -> bool {
        let weights = Barycentric::new(corners.map(|corner| corner.at));
        let depth = corners[0].at.z.min(corners[1].at.z).min(corners[2].at.z);
        let footprint = triangle.uv_density * depth / (self.lens.focal * scale);
        let is_solid = |column, row| model.is_solid(triangle, weights.at(column, row), footprint);
        self.draw_triangle(corners, self.faces.len(), Some(&is_solid))
    }

    /// Records how to shade a triangle that has won a pixel. `side` is -1 if its back is seen.
    #[inline]
    fn add_face(
        &mut self,
        [a, b, c]: [&ProjectedVertex; 3],
        triangle: &Triangle,
        side: f32,
        instance: &mut Instance<'a, '_>,
    ) {
        let Instance { model, pose, style, .. } = *instance;
        let material = model.material(triangle);
        let base = material.colour_with(style.paint);
        let words = style.words.filter(|_| material.role == Role::Screen);
        let (least, most) = (a.at.min(b.at).min(c.at).z, a.at.max(b.at).max(c.at).z);
        if let Some(tint) = triangle.tint
            && words.is_none()
            && most - least < MAX_FLAT_DEPTH
        {
            let normal = pose.orientation * Vec3A::from(triangle.normal) * side;
            return self.add_flat(style.subject, base * unpack(tint), normal, least.max(0.0));
        }
        let vertices = model.vertices_of(triangle);
        let (colours, pattern) = if let Some((label, text)) = words {
            let screen_text = *instance.screen_text.get_or_insert_with(|| {
                self.screen_texts.push(ScreenText::new(label, text, model.screen_aspect));
                self.screen_texts.len() - 1
            });
            // A screen shines by itself.
            ([Vec3A::ONE; 3], Pattern::ScreenText(screen_text))
        } else {
            let lit = vertices.map(|vertex| {
                base * vertex.colour()
                    * self.lighting.on(pose.orientation * vertex.normal_on(triangle) * side)
            });
            (lit, material.base_texture.as_ref().map_or(Pattern::None, Pattern::Texture))
        };
        self.faces.push(Face {
            subject: style.subject,
            shading: Shading::ShadedTriangle(self.shaded_triangles.len() as u32),
        });
        self.shaded_triangles.push(ShadedTriangle {
            weights: Barycentric::new([a.at, b.at, c.at]),
            colours,
            uvs: vertices.map(|vertex| vertex.uv),
            footprint: triangle.uv_density / (self.lens.focal * pose.scale),
            pattern,
        });
    }
}
