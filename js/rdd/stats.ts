/** The count, mean, variance and extremes of some numbers, as Spark's `StatCounter` has them. */
export class StatCounter {
  count = 0;
  mean = 0;
  sum = 0;
  min = Number.POSITIVE_INFINITY;
  max = Number.NEGATIVE_INFINITY;
  /** The sum of squared distances from the mean, which unlike a sum of squares loses no precision. */
  #squares = 0;

  /** @internal */
  add(value: number): this {
    const distance = value - this.mean;
    this.count++;
    this.sum += value;
    this.mean += distance / this.count;
    this.#squares += distance * (value - this.mean);
    this.min = Math.min(this.min, value);
    this.max = Math.max(this.max, value);
    return this;
  }

  /** @internal */
  merge(other: StatCounter): this {
    if (other.count === 0) return this;
    const count = this.count + other.count;
    const distance = other.mean - this.mean;
    this.#squares += other.#squares + (this.count * other.count * distance * distance) / count;
    this.sum += other.sum;
    this.mean = this.sum / count;
    this.count = count;
    this.min = Math.min(this.min, other.min);
    this.max = Math.max(this.max, other.max);
    return this;
  }

  get variance(): number {
    return this.#squares / this.count;
  }

  get stdev(): number {
    return Math.sqrt(this.variance);
  }

  get sampleVariance(): number {
    return this.count > 1 ? this.#squares / (this.count - 1) : Number.NaN;
  }

  get sampleStdev(): number {
    return Math.sqrt(this.sampleVariance);
  }

  toJSON(): object {
    const { count, mean, sum, min, max, variance, stdev } = this;
    return { count, mean, sum, min, max, variance, stdev };
  }
}
