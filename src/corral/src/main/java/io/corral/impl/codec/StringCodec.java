package io.corral.impl.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.corral.Codec;
import io.vertx.core.buffer.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;

/** UTF-8, strictly both ways: a value never comes back with characters replaced. */
final class StringCodec implements Codec<String> {
  @Override
  public Buffer encode(String value) {
    try {
      ByteBuffer encoded = UTF_8.newEncoder().encode(CharBuffer.wrap(value));
      byte[] bytes = new byte[encoded.remaining()];
      encoded.get(bytes);
      return Buffer.buffer(bytes);
    } catch (CharacterCodingException e) {
      throw new IllegalArgumentException("the text is not well-formed Unicode", e);
    }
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
