package io.corral.impl.bus;

/** What an errand brings back: a value as it is stored, the JSON of many, or nothing. */
public record Parcel(Label label, byte[] body) {
  /**
   * What a response says about one value.
   *
   * @param etag empty if the value is absent
   * @param staleFor in nanoseconds, and negative for a fresh value
   * @param keptDownstream whether browsers or edges may keep other responses of its cache
   */
  public record Label(String mediaType, String etag, long staleFor, boolean keptDownstream) {}

  /** Of a body that needs no label. */
  public static Parcel of(byte[] body) {
    return new Parcel(new Label("", "", -1, false), body);
  }
}
