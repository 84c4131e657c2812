// Draws for `../src/pen.rs`, in world units. Colours are 0xRRGGBBAA, and a width of 0 fills the shape.

const css = (color) => `#${(color >>> 0).toString(16).padStart(8, "0")}`;

export class Pen {
  #context;
  #scale = 1;
  #layer = new OffscreenCanvas(1, 1);

  constructor(canvas) {
    this.#context = canvas.getContext("2d");
  }

  // Clears the canvas, and gives it a pixel for each of the screen's.
  begin([width, height]) {
    const { canvas } = this.#context;
    const pixels = Math.round(canvas.clientWidth * devicePixelRatio);
    this.#scale = pixels / width;
    canvas.width = pixels;
    canvas.height = Math.round(height * this.#scale);
    this.#context.scale(this.#scale, this.#scale);
    this.#context.lineCap = this.#context.lineJoin = "round";
  }

  circle(x, y, radius, color, width) {
    this.#context.beginPath();
    this.#context.arc(x, y, radius, 0, 2 * Math.PI);
    this.#finish(color, width);
  }

  path(points, color, width) {
    this.#context.beginPath();
    for (let at = 0; at < points.length; at += 2) this.#context.lineTo(points[at], points[at + 1]);
    this.#finish(color, width);
  }

  // On whole pixels, so that no seam shows between two.
  rectangle(x, y, width, height, color) {
    const snap = (value) => Math.round(value * this.#scale) / this.#scale;
    this.#context.fillStyle = css(color);
    this.#context.fillRect(snap(x), snap(y), snap(x + width) - snap(x), snap(y + height) - snap(y));
  }

  text(text, x, y) {
    const context = this.#context;
    // In pixels, since browsers round the size of a tiny font.
    context.save();
    context.setTransform(1, 0, 0, 1, x * this.#scale, y * this.#scale);
    context.font = `bold ${1.1 * this.#scale}px system-ui, sans-serif`;
    context.textAlign = "center";
    context.textBaseline = "middle";
    context.lineWidth = 0.3 * this.#scale;
    context.strokeStyle = "#070a14";
    context.fillStyle = "white";
    context.strokeText(text, 0, 0);
    context.fillText(text, 0, 0);
    context.restore();
  }

  image(bytes, width) {
    const image = new ImageData(new Uint8ClampedArray(bytes.buffer, bytes.byteOffset, bytes.length), width);
    this.#layer.width = image.width;
    this.#layer.height = image.height;
    this.#layer.getContext("2d").putImageData(image, 0, 0);
    const { canvas } = this.#context;
    this.#context.drawImage(this.#layer, 0, 0, canvas.width / this.#scale, canvas.height / this.#scale);
  }

  #finish(color, width) {
    if (width === 0) {
      this.#context.fillStyle = css(color);
      this.#context.fill();
    } else {
      this.#context.strokeStyle = css(color);
      this.#context.lineWidth = width;
      this.#context.stroke();
    }
  }
}
