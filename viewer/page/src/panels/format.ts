// Numbers as people read them.

const GROUPED = new Intl.NumberFormat("en");

export function formatCount(count: number): string {
  return GROUPED.format(count);
}

/** As m:ss, or h:mm:ss from an hour on. */
export function formatDuration(seconds: number): string {
  // A whole number of ticks can come to a hair less than a whole second.
  const whole = Math.floor(seconds + 1e-6);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const twoDigits = (value: number) => String(value).padStart(2, "0");
  return `${hours > 0 ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(whole % 60)}`;
}

export function formatColour(rgb: number): string {
  return `#${(rgb & 0xffffff).toString(16).padStart(6, "0")}`;
}
