const noteSeconds = 0.5;
/** The pitch at the start, middle and end of the meow and the two other effects. */
const effects = [[500, 900, 350], [900, 400, 150], [150, 500, 1200]];
let audio: AudioContext | undefined;
let queueEnd = 0;

export function queueSound(note: number): void {
  audio ??= new AudioContext();
  const start = Math.max(queueEnd, audio.currentTime);
  queueEnd = start + noteSeconds;
  if (!note) return;
  const voice = new OscillatorNode(audio, { type: "triangle" });
  voice.frequency.setValueCurveAtTime(effects[note - 13] ?? Array(2).fill(440 * 2 ** ((note - 1) / 12)), start, noteSeconds);
  const volume = new GainNode(audio, { gain: 0.2 });
  volume.gain.setTargetAtTime(0, start + noteSeconds * 0.7, 0.04);
  voice.connect(volume).connect(audio.destination);
  voice.start(start);
  voice.stop(queueEnd);
}

export function silence(): void {
  void audio?.close();
  audio = undefined;
  queueEnd = 0;
}
