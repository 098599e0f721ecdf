// The console's queue of sounds. They are our own imitations, the same as in runtime/click4/recording.cpp.

const soundSeconds = 0.5;
/** A game that queues sounds faster than they play must not use up the browser's memory. */
const longestQueueSeconds = 60;
const pointsOfCurve = 32;

function pitch(note: number, seconds: number): number {
  if (note <= 12) return 440 * 2 ** ((note - 1) / 12);
  if (note === 13) return 900 - 6000 * (seconds - 0.18) ** 2;
  return note === 14 ? 300 + 2400 * seconds : 700 - 1200 * seconds;
}

export class Speaker {
  private audio?: AudioContext;
  private queueEnd = 0;

  /** A browser allows sound only once the player has done something. Until then, sounds are dropped. */
  turnOn(): void {
    this.audio ??= new AudioContext();
    void this.audio.resume();
  }

  turnOff(): void {
    void this.audio?.close();
    this.audio = undefined;
    this.queueEnd = 0;
  }

  queue(note: number): void {
    const audio = this.audio;
    if (!audio || this.queueEnd > audio.currentTime + (audio.state === "running" ? longestQueueSeconds : 0)) return;
    const start = Math.max(this.queueEnd, audio.currentTime);
    this.queueEnd = start + soundSeconds;
    if (!note) return;
    const curve = Array.from({ length: pointsOfCurve + 1 }, (_, point) => pitch(note, (point * soundSeconds) / pointsOfCurve));
    const voice = new OscillatorNode(audio, { type: "triangle" });
    voice.frequency.setValueCurveAtTime(curve, start, soundSeconds);
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.3, start).linearRampToValueAtTime(0, this.queueEnd);
    voice.connect(volume).connect(audio.destination);
    voice.start(start);
    voice.stop(this.queueEnd);
  }
}
