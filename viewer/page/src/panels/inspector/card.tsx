// The card of whatever is selected.

import { useLayoutEffect, useRef } from "preact/hooks";

import { usePage, useStore } from "../hooks";
import { focusCanvas } from "../keys";
import { IconButton, Swatch, type WithChildren } from "../widgets";

interface InspectorCardProps extends WithChildren {
  title: string;
  subtitle: string;
  colour: string;
  /** Whether the selection is in the world, so that the camera can follow it. */
  isPresent: boolean;
}

export function InspectorCard({ title, subtitle, colour, isPresent, children }: InspectorCardProps) {
  const { store, showView } = usePage();
  const isFollowing = useStore("mode") === "follow";
  const canGoBack = useStore("canGoBack");
  const card = useRef<HTMLElement>(null);
  // Take the keyboard focus, which the link or the search that opened the card has lost.
  useLayoutEffect(() => {
    if (document.activeElement === document.body && navigator.userActivation.isActive) card.current?.focus();
  }, []);
  const close = () => {
    store.set("selection", undefined);
    focusCanvas();
  };

  return (
    <aside class="card inspector" aria-label="Inspector" tabIndex={-1} ref={card}>
      <header>
        {canGoBack && (
          <IconButton
            icon="back"
            label="Back"
            onClick={() => {
              history.back();
            }}
          />
        )}
        <Swatch colour={colour} />
        <div class="grow">
          <h2>{title}</h2>
          <p class="muted">{subtitle}</p>
        </div>
        {showView && isPresent && (
          <IconButton
            icon="follow"
            label="Follow it"
            pressed={isFollowing}
            onClick={() => {
              store.set("mode", isFollowing ? "orbit" : "follow");
            }}
          />
        )}
        <IconButton icon="close" label="Close the inspector" onClick={close} />
      </header>
      <div class="scroll">{children}</div>
    </aside>
  );
}
