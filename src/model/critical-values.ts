import erfinv from "@stdlib/math-base-special-erfinv";

/** z with P(|Z| ≤ z) = level for a standard normal Z. */
export function normalCriticalValue(level: number): number {
  return Math.SQRT2 * erfinv(level);
}

/** t with P(|T| ≤ t) = level for Student's T, by bisection on the angle θ = atan(t / √freedom). */
export function studentCriticalValue(level: number, freedom: number): number {
  // The angle's density is proportional to cos^(freedom − 1), whose integral has a recurrence.
  const integral = (power: number, angle: number): number => {
    if (power < 2) return power === 0 ? angle : Math.sin(angle);
    return (Math.cos(angle) ** (power - 1) * Math.sin(angle) + (power - 1) * integral(power - 2, angle)) / power;
  };
  const wanted = level * integral(freedom - 1, Math.PI / 2);
  let angle = Math.PI / 4;
  for (let step = Math.PI / 8; step > 1e-12; step /= 2) angle += integral(freedom - 1, angle) < wanted ? step : -step;
  return Math.sqrt(freedom) * Math.tan(angle);
}
