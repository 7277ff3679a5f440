// The model of each `Looks.shape`. A model is about 1 long, stands on y = 0 and faces +z.

import { bothSides, ellipsoid, icosahedron, type PartStyle, type ShapePart, sheet, taper } from "../shapes";

export interface AnimalModel {
  near: () => ShapePart[];
  /** A simple version, for when the animal covers only a few pixels. */
  far: () => ShapePart[];
  /** Hops, strides or wing beats in a second. */
  cyclesPerSecond: number;
  /** How high each hop or stride lifts the animal off the ground. */
  bounce: number;
  /** From 0 to 1: how much of the flight is on still wings. */
  glide: number;
}

const COAT: PartStyle = { colour: 0xffffff, coat: true };
const DARK_COAT: PartStyle = { colour: 0xa8a8a8, coat: true };
const WING: PartStyle = { ...COAT, wing: true };
const WING_TIP: PartStyle = { ...DARK_COAT, wing: true };
const CREAM: PartStyle = { colour: 0xfff8ec };
const BLACK: PartStyle = { colour: 0x241c1a };
const PINK: PartStyle = { colour: 0xeb9f9f };
const HORN: PartStyle = { colour: 0xf2b233 };

const rabbit = (): ShapePart[] => [
  ellipsoid([0, 0.3, -0.08], [0.29, 0.29, 0.4], COAT),
  ellipsoid([0, 0.52, 0.3], [0.19, 0.18, 0.23], COAT),
  icosahedron([0, 0.3, 0.2], [0.17, 0.2, 0.15], CREAM),
  icosahedron([0, 0.36, -0.49], [0.13, 0.13, 0.13], CREAM),
  taper([0, 0.52, 0.5], [0, 0.52, 0.56], [0.04, 0], PINK),
  ...bothSides((side) => [
    taper([side * 0.07, 0.62, 0.24], [side * 0.13, 0.88, 0.15], [0.04, 0.08], COAT),
    taper([side * 0.13, 0.88, 0.15], [side * 0.17, 1.08, 0.07], [0.08, 0], DARK_COAT),
    taper([side * 0.12, 0.57, 0.39], [side * 0.18, 0.58, 0.41], [0.04, 0], BLACK),
    icosahedron([side * 0.21, 0.15, -0.14], [0.11, 0.17, 0.23], { ...COAT, swing: -0.25 }),
    taper([side * 0.11, 0.25, 0.18], [side * 0.11, 0, 0.24], [0.07, 0.045], { ...COAT, swing: 0.2 }),
  ]),
];

const fox = (): ShapePart[] => [
  ellipsoid([0, 0.35, 0], [0.15, 0.15, 0.36], COAT),
  icosahedron([0, 0.35, 0.25], [0.11, 0.14, 0.12], CREAM),
  icosahedron([0, 0.49, 0.36], [0.15, 0.13, 0.14], COAT),
  taper([0, 0.46, 0.42], [0, 0.43, 0.61], [0.085, 0.02], CREAM, 5),
  taper([0, 0.43, 0.59], [0, 0.43, 0.64], [0.03, 0], BLACK),
  taper([0, 0.39, -0.28], [0, 0.35, -0.56], [0.035, 0.11], COAT, 6),
  taper([0, 0.35, -0.56], [0, 0.32, -0.78], [0.11, 0], CREAM, 6),
  ...bothSides((side) => [
    taper([side * 0.075, 0.56, 0.34], [side * 0.11, 0.73, 0.33], [0.06, 0], DARK_COAT),
    taper([side * 0.06, 0.52, 0.45], [side * 0.085, 0.53, 0.49], [0.025, 0], BLACK),
    ...[1, -1].map((end) =>
      taper([side * 0.08, 0.3, end * 0.19], [side * 0.08, 0, end * 0.2], [0.05, 0.028], {
        colour: 0x40291f,
        swing: side * end * 0.17,
      }),
    ),
  ]),
];

const flyerBody = (girth: number, head: PartStyle): ShapePart[] => [
  icosahedron([0, 0.2, 0], [girth, girth, 0.36], COAT),
  icosahedron([0, 0.28, 0.3], [0.11, 0.11, 0.13], head),
  taper([0, 0.28, 0.38], [0, 0.25, 0.54], [0.05, 0], HORN, 3),
  ...bothSides((side) => [taper([side * 0.07, 0.31, 0.34], [side * 0.11, 0.32, 0.36], [0.025, 0], BLACK)]),
];

const bird = (): ShapePart[] => [
  ...flyerBody(0.15, COAT),
  ...bothSides((side) => [
    sheet(
      [
        [0, 0.26, 0.2],
        [side * 0.42, 0.26, 0.26],
        [side * 0.42, 0.26, -0.04],
        [0, 0.26, -0.14],
      ],
      WING,
    ),
    sheet(
      [
        [side * 0.42, 0.26, 0.26],
        [side * 0.92, 0.26, -0.14],
        [side * 0.42, 0.26, -0.04],
      ],
      WING_TIP,
    ),
    sheet(
      [
        [0, 0.22, -0.15],
        [side * 0.18, 0.24, -0.62],
        [0, 0.24, -0.48],
      ],
      DARK_COAT,
    ),
  ]),
];

const hawk = (): ShapePart[] => [
  ...flyerBody(0.13, CREAM),
  ...bothSides((side) => [
    sheet(
      [
        [0, 0.25, 0.18],
        [side * 0.55, 0.25, 0.28],
        [side * 0.58, 0.25, -0.14],
        [0, 0.25, -0.18],
      ],
      WING,
    ),
    ...[0, 1, 2, 3].map((feather) => {
      const root = 0.28 - feather * 0.09;
      const reach = 1.12 - feather * 0.07;
      const tip = 0.24 - feather * 0.14;
      return sheet(
        [
          [side * 0.54, 0.25, root],
          [side * reach, 0.25, tip],
          [side * 0.55, 0.25, root - 0.17],
        ],
        WING_TIP,
      );
    }),
    sheet(
      [
        [0, 0.21, -0.1],
        [side * 0.24, 0.21, -0.56],
        [0, 0.21, -0.64],
      ],
      { colour: 0xb5572b },
    ),
  ]),
];

const farWalker = (girth: number) => (): ShapePart[] => [
  taper([0, girth, 0], [0, girth * 1.3, 0.6], [girth, 0], COAT),
  taper([0, girth, 0], [0, girth, -0.55], [girth, 0], COAT),
];

const farFlyer = (): ShapePart[] =>
  bothSides((side) => [
    sheet(
      [
        [0, 0.25, 0.45],
        [side * 0.85, 0.25, -0.2],
        [0, 0.25, -0.25],
      ],
      WING,
    ),
  ]);

const RABBIT: AnimalModel = {
  near: rabbit,
  far: farWalker(0.36),
  cyclesPerSecond: 2.6,
  bounce: 0.4,
  glide: 0,
};

const MODELS = new Map<string, AnimalModel>([
  ["rabbit", RABBIT],
  ["fox", { near: fox, far: farWalker(0.24), cyclesPerSecond: 2.8, bounce: 0.04, glide: 0 }],
  ["bird", { near: bird, far: farFlyer, cyclesPerSecond: 4, bounce: 0.25, glide: 0.3 }],
  ["hawk", { near: hawk, far: farFlyer, cyclesPerSecond: 2, bounce: 0.1, glide: 0.9 }],
]);

/** A newer server may name a shape that this page lacks. Such animals are drawn as rabbits. */
export function animalModelFor(shape: string): AnimalModel {
  return MODELS.get(shape) ?? RABBIT;
}
