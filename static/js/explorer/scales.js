import { signedScale } from "../charts/colours.js";
import { peak } from "../tensor.js";

/**
 * The colour scale of each layer. All feature maps share one, so that they can be compared.
 * @param {Pass} pass
 */
export function layerScales({ outputs }) {
  const peaks = outputs.map(({ values }) => peak(values));
  /** @param {number} place */
  const hasMaps = (place) => outputs[place].shape.length === 3;
  const ofMaps = Math.max(...peaks.filter((_, place) => hasMaps(place)));
  return peaks.map((own, place) => signedScale(hasMaps(place) ? ofMaps : own));
}
