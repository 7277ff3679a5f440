// The page's typeface. It is bundled, so that the page looks the same everywhere and needs no network.

/*! Inter: Copyright 2016 The Inter Project Authors. SIL Open Font License 1.1, https://openfontlicense.org */
import inter from "@fontsource-variable/inter/files/inter-latin-wght-normal.woff2" with { type: "bytes" };

export function addFont(): void {
  document.fonts.add(new FontFace("Inter", inter, { weight: "100 900" }));
}
