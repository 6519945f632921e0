/* What the reader and the writer of glTF 2.0 share. In glTF y is up and z is south. */
#ifndef DTDB_GLTF_H
#define DTDB_GLTF_H

#include "dtdb/mesh/mesh.h"

/* The binary form: a header of magic, version and size, then chunks of size, type and bytes. */
#define GLB_MAGIC 0x46546C67
#define GLB_JSON 0x4E4F534A
#define GLB_BINARY 0x004E4942

#define GLTF_BYTE 5121
#define GLTF_SHORT 5123
#define GLTF_INT 5125
#define GLTF_FLOAT 5126

/* Our member of the asset's "extras". */
#define GLTF_OURS "dynamic_terrain"

#define GLTF_BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

#endif
