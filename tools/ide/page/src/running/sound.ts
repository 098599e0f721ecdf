// The console plays its sounds one after another, for half a second each.

const noteSeconds = 0.5;
/** A game that queues sounds faster than they play would otherwise fill the memory. */
const mostSecondsQueued = 60;
const firstEffect = 13;
/** The pitch at the start, middle and end of the meow and the two other effects. */
const effects = [[500, 900, 350], [900, 400, 150], [150, 500, 1200]];

let audio: AudioContext | undefined;
let queueEnd = 0;

function play(context: AudioContext, note: number, start: number): void {
  const pitch = 440 * 2 ** ((note - 1) / 12);
  const voice = new OscillatorNode(context, { type: "triangle" });
  voice.frequency.setValueCurveAtTime(effects[note - firstEffect] ?? [pitch, pitch], start, noteSeconds);
  const volume = new GainNode(context, { gain: 0.2 });
  volume.gain.setTargetAtTime(0, start + noteSeconds * 0.7, 0.04);
  voice.connect(volume).connect(context.destination);
  voice.start(start);
  voice.stop(start + noteSeconds);
}

/** Note 0 is a rest. */
export function queueSounds(notes: number[]): void {
  for (const note of notes) {
    audio ??= new AudioContext();
    const start = Math.max(queueEnd, audio.currentTime);
    if (start > audio.currentTime + mostSecondsQueued) return;
    queueEnd = start + noteSeconds;
    if (note) play(audio, note, start);
  }
}

export function silence(): void {
  void audio?.close();
  audio = undefined;
  queueEnd = 0;
}
