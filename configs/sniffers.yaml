# Named sniffers. Copy this file to ~/.stargrid/sniffers.yaml, or name yours in STARGRID_SNIFFERS.
# "stargrid up" runs all that are enabled; "stargrid sniff NAME" runs any one. See docs/sniffers.md.

# The pipeline's own. They run with these defaults even if your file leaves them out.
grid:
  source: grids
model:
  source: grid_out
  filter: {} # a MongoDB query; records that do not match are left waiting
  batch_size: 10000
  stream_limit: 100000
  channel: _ch001
  timeout_s: 300
spectrum:
  source: model_out
patrol:
  source: patrol

# Examples of the three outside sources. Each feeds a grid that you have submitted, which may say "points: []".
inbox:
  enabled: false
  source: file
  path: ~/stargrid-inbox # a file or a folder; a relative path starts beside this file
  grid: targets

catalogue:
  enabled: false
  source: collection
  url_env: CATALOGUE_MONGO_URL # the variable that holds the URL and its password
  database: survey
  collection: stars
  filter: { class: { $in: [sdB, sdO] }, fit.Teff: { $gte: 25000, $lte: 45000 } }
  fields: { teff: fit.Teff, logg: fit.logg, loghe: -2, vturb: false } # false: other numeric fields hold no axis
  grid: targets

upstream:
  enabled: false
  source: channel
  url_env: UPSTREAM_MONGO_URL
  database: pipeline
  collection: step1_mongo_out
  channel: _ch002
  key: rec_id
  filter: { quality: good }
  batch_size: 1000
  stream_limit: 5000
  timeout_s: 300
  max_attempts: 4
  grid: targets
