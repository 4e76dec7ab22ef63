-- Stores the vectors in ARGV, one for each of `request.keys`, unless that entry is absent or erased.
redis.call('SADD', MODELS, request.model)
for i, key in ipairs(request.keys) do
  if redis.call('HEXISTS', ENTRIES, key) == 1 and redis.call('SISMEMBER', ERASED, key) == 0 then
    redis.call('HSET', VECTORS .. request.model, key, ARGV[i + 1])
  end
end
