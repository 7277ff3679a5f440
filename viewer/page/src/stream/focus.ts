// Tells the server which animals the page wants: the latest wish, a few times a second at most.

import { create, equals, type MessageInitShape } from "@bufbuild/protobuf";

import { type Focus, FocusSchema, ViewerService } from "../../generated/ecotone/v1/viewer_pb";
import { sleep } from "../sleep";
import { call } from "./calls";

export type Wish = MessageInitShape<typeof FocusSchema>;

const PAUSE_MS = 150;
/** A sample of the whole world, which is all that a page without a picture ever needs. */
const FIRST_WISH: Wish = { mostAnimals: 4000 };

export class FocusSender {
  private wanted = create(FocusSchema, FIRST_WISH);
  private sent = this.wanted;
  private subscription: string | undefined;
  private busy = false;

  constructor(private readonly refocus = callRefocus) {}

  want(wish: Wish): void {
    this.wanted = create(FocusSchema, wish);
    void this.catchUp();
  }

  /** What a new stream should start with. It may be of another world, in which the camera's view means nothing. */
  restart(): Focus {
    this.subscription = undefined;
    this.sent = { ...this.wanted, planes: [] };
    return this.sent;
  }

  subscribed(subscription: string): void {
    this.subscription = subscription;
  }

  private async catchUp(): Promise<void> {
    if (this.busy) return;
    this.busy = true;
    while (this.subscription !== undefined && !equals(FocusSchema, this.wanted, this.sent)) {
      this.sent = this.wanted;
      // It fails only with the stream, whose successor starts from the latest wish.
      await this.refocus(this.subscription, this.sent).catch(() => undefined);
      await sleep(PAUSE_MS);
    }
    this.busy = false;
  }
}

function callRefocus(subscription: string, focus: Focus): Promise<unknown> {
  return call(ViewerService.method.refocus, { subscription, focus });
}
