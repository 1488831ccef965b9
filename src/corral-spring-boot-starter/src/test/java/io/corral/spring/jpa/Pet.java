package io.corral.spring.jpa;

import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.ManyToOne;

@Entity
public class Pet {
  @Id long id;

  @ManyToOne(fetch = FetchType.LAZY)
  Owner owner;
}
