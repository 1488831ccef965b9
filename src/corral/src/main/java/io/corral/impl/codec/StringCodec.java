package io.corral.impl.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.Codec;
import io.vertx.core.buffer.Buffer;

/** UTF-8, strictly both ways: a value never comes back with characters replaced. */
final class StringCodec implements Codec<String> {
  @Override
  public Buffer encode(String value) {
    return Buffer.buffer(bytesOf(value));
  }

  static byte[] bytesOf(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    // This is much quicker than an encoder, and finds the half of a pair that has become a "?".
    if (!new String(bytes, UTF_8).equals(text)) {
      throw new IllegalArgumentException("the text is not well-formed Unicode");
    }
    return bytes;
  }

  @Override
  public String decode(Buffer bytes) {
    return Charsets.text(bytes.getBytes(), UTF_8);
  }

  @Override
  public String mediaType() {
    return MediaTypes.TEXT;
  }

  @Override
  public boolean isShared() {
    return true;
  }
}
