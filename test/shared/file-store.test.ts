import { buffer } from "node:stream/consumers";
import { expect, test } from "@jest/globals";
import { GridFSBucket, ObjectId } from "mongodb";
import { newProject } from "../support/project.js";

test("files written together, of any size, are whole to the driver's own GridFS reader", async () => {
  const { store } = await newProject();
  const contents = [0, 1, 1000, 2 ** 20, 2 ** 20 + 1].map((length, i) => new Uint8Array(length).fill(i));
  const files = await Promise.all(contents.map((content, i) => store.files.write(`file ${i}`, content)));
  const bucket = new GridFSBucket(store.db);
  for (const [i, file] of files.entries()) {
    const _id = new ObjectId(file.id);
    expect(await bucket.find({ _id }).next()).toEqual({
      _id,
      filename: `file ${i}`,
      length: contents[i].length,
      chunkSize: 2 ** 20,
      uploadDate: expect.anything(),
    });
    expect((await buffer(bucket.openDownloadStream(_id))).equals(contents[i])).toBe(true);
    expect((await store.files.read(file)).equals(contents[i])).toBe(true);
  }
});
