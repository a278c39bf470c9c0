// Pastes recorded sprites. It knows nothing of the game's rules.
const { size, framesPerSecond, sprites, sides } = JSON.parse(document.getElementById("replays").textContent);
const player = document.getElementById("player");
const [button, slider, clock, speed] = player.querySelector(".controls").children;
const images = sprites.map((src) => Object.assign(new Image(), { src }));
await Promise.all(images.map((image) => image.decode()));

const screens = [...player.querySelectorAll("[data-side]")].map((figure) => {
  const canvas = figure.querySelector("canvas");
  [canvas.width, canvas.height] = size;
  const status = figure.querySelector("figcaption span");
  return { context: canvas.getContext("2d"), status, ...sides[figure.dataset.side] };
});
const end = Math.max(...screens.map(({ frames }) => frames.length)) - 1;
let position = 0; // in frames, with a fraction while playing
let request = null; // the pending animation frame, while playing

function show(next) {
  position = Math.min(next, end);
  const shown = Math.floor(position);
  for (const { context, status, frames, statuses } of screens) {
    const at = Math.min(shown, frames.length - 1);
    const frame = frames[at];
    for (let i = 0; i < frame.length; i += 3) context.drawImage(images[frame[i]], frame[i + 1], frame[i + 2]);
    status.textContent = statuses[at];
  }
  slider.value = shown;
  clock.value = slider.ariaValueText = `${(shown / framesPerSecond).toFixed(1)} s`;
}

function pause() {
  cancelAnimationFrame(request);
  request = null;
  button.textContent = "Play";
}

function play() {
  if (position === end) position = 0;
  button.textContent = "Pause";
  let before;
  request = requestAnimationFrame(function step(now) {
    const seconds = Math.min(now - (before ?? now), 100) / 1000; // a hidden tab skips nothing
    before = now;
    show(position + seconds * framesPerSecond * speed.value);
    if (position < end) request = requestAnimationFrame(step);
    else pause();
  });
}

button.addEventListener("click", () => (request === null ? play() : pause()));
slider.addEventListener("input", () => {
  pause();
  show(slider.valueAsNumber);
});
slider.max = end;
show(0);
button.disabled = false;
