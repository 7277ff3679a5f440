// An avatar, and what its cameras see.

import { useEffect, useMemo, useState } from "preact/hooks";

import { ViewerService } from "../../../generated/ecotone/v1/viewer_pb";
import { formatColour, formatPlace } from "../../format";
import { call } from "../../stream/calls";
import { NO_COLOUR } from "../descriptions";
import { useFrames, usePage, usePoll, useWorld } from "../hooks";
import { Fact, Menu, PendingNote, Section } from "../widgets";
import { InspectorCard } from "./card";

const REDRAW_MS = 200;
const PEEK_POLL_MS = 300;

export function AvatarCard({ name }: { name: string }) {
  useFrames(REDRAW_MS);
  const { avatars, scene } = useWorld();
  const avatar = avatars.find(name);
  const type = avatar && scene.avatarTypes.at(avatar.type);
  return (
    <InspectorCard
      title={avatar?.label || name}
      subtitle={type?.name ?? "avatar"}
      colour={formatColour(avatar?.colour ?? NO_COLOUR)}
      isPresent={avatar !== undefined}
    >
      {!avatar && <p class="note">No avatar of this name is in the world.</p>}
      {avatar && (
        <>
          <dl class="facts">
            {avatar.label && avatar.label !== name && <Fact name="Name">{name}</Fact>}
            <Fact name="Place">{formatPlace(avatar)}</Fact>
            <Fact name="Heading">{avatar.heading}°</Fact>
            {avatar.text && <Fact name="Sign">{avatar.text}</Fact>}
          </dl>
          {type?.cameras ? (
            <AvatarCameras avatar={name} count={type.cameras} />
          ) : (
            <p class="note">It has no camera.</p>
          )}
        </>
      )}
    </InspectorCard>
  );
}

function AvatarCameras({ avatar, count }: { avatar: string; count: number }) {
  const { session } = usePage();
  const [camera, setCamera] = useState(0);
  const fetchValue = () => call(ViewerService.method.peek, { avatar, camera });
  const { value, error } = usePoll(
    { fetchValue, intervalMs: PEEK_POLL_MS, version: () => session.world?.tick },
    [camera],
  );
  const url = useMemo(
    () => value && URL.createObjectURL(new Blob([value.jpeg.slice()], { type: "image/jpeg" })),
    [value],
  );
  useEffect(
    () => () => {
      // The image element may not have loaded the blob yet.
      if (url)
        setTimeout(() => {
          URL.revokeObjectURL(url);
        }, 10_000);
    },
    [url],
  );

  const options = Array.from({ length: count }, (_, at) => [String(at), `camera ${at}`] as const);
  return (
    <Section
      title="Camera"
      aside={
        count > 1 && (
          <Menu
            label="Camera"
            options={options}
            value={String(camera)}
            onChoose={(at) => {
              setCamera(Number(at));
            }}
          />
        )
      }
    >
      {url ? (
        <img class="camera" src={url} alt={`What camera ${camera} sees`} />
      ) : (
        <PendingNote error={error} />
      )}
    </Section>
  );
}
