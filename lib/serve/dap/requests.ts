/** The requests of the Debug Adapter Protocol. Each gives the body of its response, or throws. */
import { problem } from "../../core/diagnostic.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Frame } from "../../run/pause.ts";
import {
  anyObject,
  type Decoded,
  type Fields,
  integerFrom,
  listOf,
  optional,
  required,
  string,
} from "../../core/shape/mod.ts";
import { readArguments } from "../arguments.ts";
import { prepare, readLaunch } from "./launch.ts";
import { Places } from "./places.ts";
import { type Session, THREAD } from "./session.ts";
import { type Motion, MOTIONS } from "./stepper.ts";

type Body = object | void;
/** `then` is called once the response has been sent, since clients expect events to follow it. */
type Handler = (given: JsonObject, session: Session, then: (act: () => void) => void) => Body | Promise<Body>;

const COUNT = integerFrom(0);

/** The arguments that we read of each request. Editors add others, which are passed over. */
const ARGUMENTS = {
  setBreakpoints: { source: required(anyObject, ""), breakpoints: optional(listOf(anyObject), "") },
  source: { path: required(string, "") },
  breakpoint: {
    line: required(COUNT, ""),
    condition: optional(string, ""),
    hitCondition: optional(string, ""),
    logMessage: optional(string, ""),
  },
  setExceptionBreakpoints: { filters: required(listOf(string), "") },
  stackTrace: { startFrame: optional(COUNT, ""), levels: optional(COUNT, "") },
  scopes: { frameId: required(COUNT, "") },
  variables: {
    variablesReference: required(COUNT, ""),
    filter: optional(string, ""),
    start: optional(COUNT, ""),
    count: optional(COUNT, ""),
  },
  evaluate: { expression: required(string, ""), frameId: optional(COUNT, ""), context: optional(string, "") },
};

function read<F extends Fields>(fields: F, given: JsonObject): Decoded<F> {
  return readArguments(fields, given, { ignored: /^/ });
}

function framesOf({ stepper }: Session): Frame[] {
  if (stepper.frames) return stepper.frames;
  throw problem("not-stopped", "the run is not stopped");
}

/** Frames are numbered from 1, innermost first. */
function frameAt(session: Session, id: number = 1): Frame {
  const frame = framesOf(session)[id - 1];
  if (frame) return frame;
  throw problem("unknown-frame", `there is no frame ${id}`);
}

function moving(motion: Motion): Handler {
  return (_, session, then) => {
    framesOf(session);
    then(() => {
      session.variables.forget();
      session.stepper.resume(motion);
    });
    return { allThreadsContinued: true };
  };
}

export const REQUESTS: Record<string, Handler> = {
  initialize(given, session, then) {
    session.places = new Places(given);
    then(() => session.emit("initialized"));
    return {
      supportsConfigurationDoneRequest: true,
      supportsEvaluateForHovers: true,
      supportsConditionalBreakpoints: true,
      supportsHitConditionalBreakpoints: true,
      supportsLogPoints: true,
      supportsTerminateRequest: true,
      supportsClipboardContext: true,
      exceptionBreakpointFilters: [{ filter: "failed", label: "Failed steps", description: "Stop before cleanup" }],
    };
  },

  async launch(given, session, then) {
    if (session.launched) throw problem("bad-launch", "this session has been launched already");
    const launch = readLaunch(given);
    session.launched = { launch, open: await prepare(launch) };
    if (given.noDebug === true) session.stepper.detach();
    then(() => session.startIfReady());
  },

  configurationDone(_, session, then) {
    session.isConfigured = true;
    then(() => session.startIfReady());
  },

  async setBreakpoints(given, { breakpoints, places }) {
    const { source, breakpoints: asked = [] } = read(ARGUMENTS.setBreakpoints, given);
    const path = places.ourPath(read(ARGUMENTS.source, source).path);
    const wanted = asked.map((one) => read(ARGUMENTS.breakpoint, one));
    const made = await breakpoints.set(path, wanted.map((one) => ({ ...one, line: places.ourLine(one.line) })));
    return {
      breakpoints: made.map(({ id, checkpoint, line, message }) => (
        { id, verified: checkpoint !== undefined, line: places.clientLine(checkpoint?.line ?? line), message }
      )),
    };
  },

  setExceptionBreakpoints(given, session) {
    session.stopsOnFailure = read(ARGUMENTS.setExceptionBreakpoints, given).filters.includes("failed");
  },

  threads: () => ({ threads: [{ id: THREAD, name: "run" }] }),

  stackTrace(given, session) {
    const { startFrame = 0, levels } = read(ARGUMENTS.stackTrace, given);
    const frames = framesOf(session).map(({ name, span }, index) => ({
      id: index + 1,
      name,
      ...session.places.of(span),
    }));
    return {
      stackFrames: frames.slice(startFrame, levels ? startFrame + levels : undefined),
      totalFrames: frames.length,
    };
  },

  scopes(given, session) {
    const frame = frameAt(session, read(ARGUMENTS.scopes, given).frameId);
    const scopes = Object.entries(frame.scopes()).flatMap(([name, value]) =>
      value === undefined ? [] : [{ name, variablesReference: session.variables.scope(value), expensive: false }]
    );
    return { scopes };
  },

  variables(given, { variables }) {
    const { variablesReference, filter, start, count } = read(ARGUMENTS.variables, given);
    return { variables: variables.partsOf(variablesReference, filter, start, count) };
  },

  evaluate(given, session) {
    const { expression, frameId, context } = read(ARGUMENTS.evaluate, given);
    const found = frameAt(session, frameId).evaluate(expression.trim());
    if (found === undefined) throw problem("no-value", `${expression} has no value here`);
    const { value, ...shown } = session.variables.show(found);
    return { ...shown, result: context === "clipboard" ? JSON.stringify(found, null, 2) : value };
  },

  ...Object.fromEntries(MOTIONS.map((motion) => [motion, moving(motion)])),
  pause: (_, { stepper }, then) => then(() => stepper.stop({ reason: "pause" })),
  terminate: (_, session, then) => then(() => void session.end()),
  disconnect: (_, session) => session.end(),
};
