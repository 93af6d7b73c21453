# frozen_string_literal: true

# The application's clock, which tests move forward. The daemon keeps the real time, so the two also drift apart.
module Clock
  class << self
    attr_accessor :ahead
  end
  self.ahead = 0

  # A webhook is checked against the real time, by which the daemon signed it.
  def now(**) = Thread.current[:real_time] ? super : super + Clock.ahead

  Time.singleton_class.prepend(self)
end

# A job backend that runs its jobs, first in and first out, only when a test says so.
class Jobs
  attr_accessor :down

  def initialize
    @jobs = []
    @lock = Mutex.new
  end

  def enqueue(job) = enqueue_at(job, 0)

  def enqueue_at(job, time)
    raise IOError, 'the queue is down' if down

    @lock.synchronize { @jobs << [time, JSON.generate(job.serialize)] }
  end

  def enqueue_after_transaction_commit? = false

  def to_a = @lock.synchronize { @jobs.map { JSON.parse(_1.last) } }

  def lose_all = @lock.synchronize { @jobs.clear }

  def work_one
    job = @lock.synchronize { @jobs.index { _1.first <= Time.now.to_f }&.then { @jobs.delete_at(_1) } } or return false
    ActiveJob::Base.execute(JSON.parse(job.last))
    true
  end

  def work
    nil while work_one
  end
end
