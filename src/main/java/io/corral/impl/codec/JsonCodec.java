package io.corral.impl.codec;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.type.TypeFactory;
import io.corral.Codec;
import io.corral.impl.cache.Content;
import io.corral.impl.cache.Encoding;
import io.corral.impl.cache.Encoding.Kind;
import io.corral.impl.codec.FieldJson.Proof;
import io.corral.impl.codec.JsonOutput.Written;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * JSON of one type, under one rule: a value is its fields. Nothing is stored until it has been read
 * back and found equal to the value, field by field.
 *
 * <p>A value's bytes are the JSON that clients expect, with what its getters show. Java reads those
 * same bytes straight into the fields. Where that would not give the value back, the {@link
 * Encoding}'s detail has the rest: an i32, the length of the {@link TypeNotes}; the notes; and if
 * the getters hide or change a field, the fields' own JSON, which Java then reads instead.
 */
final class JsonCodec<V> implements Codec<V> {
  private static final ByteBuffer NO_NOTES = ByteBuffer.allocate(0).asReadOnlyBuffer();

  private final JavaType type;
  private final boolean immutable;
  private final boolean onlyPlainRecords;
  private final boolean fitsJsonAlone;
  private final FieldJson<V> fields;
  private final FieldJson<V> bare;
  private final AccessorJson<V> accessors;

  JsonCodec(Type declared) {
    TypeFactory types = Mappers.newTypeFactory();
    this.type = types.constructType(declared);
    TypeSurvey survey = new TypeSurvey(type, types);
    Mappers mappers = Mappers.of(type);
    this.immutable = survey.isImmutable();
    this.onlyPlainRecords = survey.hasOnlyPlainRecords();
    this.fitsJsonAlone = survey.fitsJsonAlone();
    this.fields = new FieldJson<>(mappers.fields(), type, onlyPlainRecords);
    this.bare = new FieldJson<>(mappers.bare(), type, false);
    this.accessors = new AccessorJson<>(mappers, type, fields);
  }

  /** Throws, naming the place and the way out, if readers would not get the same value. */
  Content toContent(V value) {
    Content content = onlyPlainRecords ? inOneForm(value, accessors.write(value)) : null;
    if (content != null) {
      return content;
    }
    // The fields come first, since a getter may change them.
    Kind kind = Kind.FIELDS;
    Proof<V> own;
    try {
      own = fields.prove(value);
    } catch (IllegalArgumentException notByFormats) {
      kind = Kind.BARE_FIELDS;
      own = bare.prove(value);
    }
    Written shown = accessors.write(value);
    if (shown == null || Arrays.equals(shown.json(), own.json())) {
      return contentOf(own.json(), kind, own.notes(), new byte[0]);
    }
    content = kind == Kind.FIELDS ? inOneForm(own.copy(), shown) : null;
    return content != null ? content : contentOf(shown.json(), kind, own.notes(), own.json());
  }

  /**
   * Throws if the content cannot be read as the value that was stored.
   *
   * @param check whether to make sure that the type has neither gained nor lost a field since the
   *     content was written. Once is enough for one content.
   */
  V fromContent(Content content, boolean check) {
    try {
      return switch (content.encoding().kind()) {
        case FIELDS -> read(fields, content, check);
        case BARE_FIELDS -> read(bare, content, check);
        case OLD_ENTRY -> {
          require(fitsJsonAlone, "an entry of format 1 may have lost a part of ");
          yield read(fields, content, check);
        }
        case OLD_WRITE -> checked(accessors.readWritten(content.bytes()), content.bytes(), check);
        case PLAIN -> {
          byte[] json = MediaTypes.jsonBytes(content);
          yield checked(accessors.read(json), json, check);
        }
      };
    } catch (IOException e) {
      throw new IllegalArgumentException(Refusals.cause(e), e);
    }
  }

  /** Takes in an origin's or a client's JSON, which may have other names than the type. */
  Content adopt(Content sent) {
    return sent.encoding().kind() == Kind.PLAIN ? toContent(fromContent(sent, false)) : sent;
  }

  /** Bytes alone, as for another codec that wraps this one. They can hold no notes. */
  @Override
  public Buffer encode(V value) {
    Proof<V> own = fields.prove(value);
    Written shown = accessors.write(value);
    if (shown != null && givesBack(own.copy(), shown.json())) {
      return Buffer.buffer(shown.json());
    }
    Buffer json = Buffer.buffer(own.json());
    fields.requireSame(own.copy(), decode(json));
    return json;
  }

  @Override
  public V decode(Buffer bytes) {
    Encoding unnamed = Encoding.of(onlyPlainRecords ? Kind.PLAIN : Kind.OLD_WRITE);
    return fromContent(new Content(MediaTypes.JSON, bytes.getBytes(), unnamed), false);
  }

  @Override
  public String mediaType() {
    return MediaTypes.JSON;
  }

  @Override
  public boolean isShared() {
    return immutable;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JsonCodec<?> json && type.equals(json.type);
  }

  @Override
  public int hashCode() {
    return type.hashCode();
  }

  String typeName() {
    return type.toCanonical();
  }

  /** Null unless the JSON for clients, read into the fields, gives back the value. */
  private @Nullable Content inOneForm(V value, @Nullable Written shown) {
    if (shown == null) {
      return null;
    }
    try {
      Proof<V> proof = fields.prove(value, shown);
      return fields.isWhole(proof.copy(), shown.json())
          ? contentOf(shown.json(), Kind.FIELDS, proof.notes(), new byte[0])
          : null;
    } catch (IOException | IllegalArgumentException differs) {
      return null;
    }
  }

  private boolean givesBack(V value, byte[] json) {
    try {
      return Comparison.firstDifference(value, decode(Buffer.buffer(json))) == null;
    } catch (IllegalArgumentException unreadable) {
      return false;
    }
  }

  private static Content contentOf(byte[] shown, Kind kind, byte[] notes, byte[] ownJson) {
    if (notes.length == 0 && ownJson.length == 0) {
      return new Content(MediaTypes.JSON, shown, Encoding.of(kind));
    }
    ByteBuffer detail = ByteBuffer.allocate(Integer.BYTES + notes.length + ownJson.length);
    detail.putInt(notes.length).put(notes).put(ownJson);
    return new Content(MediaTypes.JSON, shown, new Encoding(kind, detail.array()));
  }

  private V read(FieldJson<V> way, Content content, boolean check) throws IOException {
    byte[] detail = content.encoding().detail();
    byte[] json = content.bytes();
    ByteBuffer notes = NO_NOTES;
    if (detail.length > 0) {
      ByteBuffer in = ByteBuffer.wrap(detail);
      notes = in.slice(Integer.BYTES, in.getInt());
      int end = Integer.BYTES + notes.limit();
      json = end == detail.length ? json : Arrays.copyOfRange(detail, end, detail.length);
    }
    V value = way.read(json, notes);
    require(!check || way.isWhole(value, json), "the JSON has other fields than ");
    return value;
  }

  private V checked(V value, byte[] json, boolean check) throws IOException {
    require(!check || accessors.hasSameNames(value, json), "the JSON has other fields than ");
    return value;
  }

  private void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new IllegalArgumentException(otherwise + typeName());
    }
  }
}
