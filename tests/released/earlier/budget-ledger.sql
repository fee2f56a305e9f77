BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('v3.2.0.a');
CREATE TABLE studies (
	study_id INTEGER NOT NULL, 
	study_name VARCHAR(512) NOT NULL, 
	PRIMARY KEY (study_id)
);
INSERT INTO "studies" VALUES(1,'team/study/warmup');
INSERT INTO "studies" VALUES(2,'team/study/distillation');
CREATE TABLE study_directions (
	study_direction_id INTEGER NOT NULL, 
	direction VARCHAR(8) NOT NULL, 
	study_id INTEGER NOT NULL, 
	objective INTEGER NOT NULL, 
	PRIMARY KEY (study_direction_id), 
	UNIQUE (study_id, objective), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_directions" VALUES(1,'MAXIMIZE',1,0);
INSERT INTO "study_directions" VALUES(2,'MAXIMIZE',2,0);
CREATE TABLE study_system_attributes (
	study_system_attribute_id INTEGER NOT NULL, 
	study_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (study_system_attribute_id), 
	UNIQUE (study_id, "key"), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
CREATE TABLE study_user_attributes (
	study_user_attribute_id INTEGER NOT NULL, 
	study_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (study_user_attribute_id), 
	UNIQUE (study_id, "key"), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_user_attributes" VALUES(1,1,'boss','{"version": 1, "spec": {"written": {"task": "Classification", "dataset": {"name": "digits", "validation": 0.1, "splitSeed": 0, "selectOn": "Validation"}, "model": {"name": "convnet"}, "metric": {"name": "accuracy"}, "training": {"epochs": 1000, "optimizer": {"name": "sgd", "nesterov": false}, "schedule": {"name": "cosine", "interval": "Epoch"}, "selectEpoch": "Best", "augmentation": {"cropPadding": 0, "flip": false, "cutout": 0}}, "trials": {"parallel": 2, "total": 10000}, "seed": 0, "trainer": {}, "suspend": false, "deletionPolicy": "Retain", "budget": {"epochs": 120}, "sampler": {"name": "tpe"}, "parameters": {}, "distillation": {"enabled": true, "topK": 8, "loss": {"name": "kl", "temperature": 2.0}, "student": "Pool", "teacher": "Pool", "startup": "NearStudent"}, "export": {"formats": ["safetensors"]}}, "resolved": {"task": "Classification", "dataset": {"name": "digits", "validation": 0.1, "splitSeed": 0, "selectOn": "Validation"}, "model": {"name": "convnet"}, "metric": {"name": "accuracy"}, "training": {"epochs": 1000, "optimizer": {"name": "sgd", "nesterov": false}, "schedule": {"name": "cosine", "interval": "Epoch"}, "selectEpoch": "Best", "augmentation": {"cropPadding": 0, "flip": false, "cutout": 0}}, "trials": {"parallel": 2, "total": 10000, "first": [{"learningRate": 0.029999999999999995, "weightDecay": 0.007373330319468944, "momentum": 0.9, "batchSize": 64, "labelSmoothing": 0.15, "mixup": 0.3, "colorJitter": 0.3, "shift": 0.08}]}, "seed": 0, "trainer": {"image": "trainer:1"}, "suspend": false, "deletionPolicy": "Retain", "budget": {"epochs": 120}, "sampler": {"name": "tpe", "options": {"startupTrials": 10}}, "parameters": {"learningRate": {"min": 0.01, "max": 0.09, "scale": "Log"}, "weightDecay": {"min": 0.00246, "max": 0.0221, "scale": "Log"}, "momentum": {"value": 0.9}, "batchSize": {"min": 32.0, "max": 128.0, "scale": "Log"}, "alpha": {"value": 0.3}, "labelSmoothing": {"min": 0.0, "max": 0.3}, "mixup": {"min": 0.0, "max": 0.6}, "colorJitter": {"min": 0.0, "max": 0.6}, "shift": {"min": 0.0, "max": 0.16}}, "distillation": {"enabled": true, "topK": 8, "loss": {"name": "kl", "temperature": 2.0}, "student": "Pool", "teacher": "Pool", "startup": "NearStudent"}, "export": {"formats": ["safetensors"]}}, "followsTheModel": true}, "lost": [], "published": {}}');
CREATE TABLE trial_heartbeats (
	trial_heartbeat_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	heartbeat DATETIME NOT NULL, 
	PRIMARY KEY (trial_heartbeat_id), 
	UNIQUE (trial_id), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
CREATE TABLE trial_intermediate_values (
	trial_intermediate_value_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	step INTEGER NOT NULL, 
	intermediate_value FLOAT, 
	intermediate_value_type VARCHAR(7) NOT NULL, 
	PRIMARY KEY (trial_intermediate_value_id), 
	UNIQUE (trial_id, step), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
CREATE TABLE trial_params (
	param_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	param_name VARCHAR(512), 
	param_value FLOAT, 
	distribution_json TEXT, 
	PRIMARY KEY (param_id), 
	UNIQUE (trial_id, param_name), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_params" VALUES(1,1,'learningRate',2.99999999999999954203e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.01, "high": 0.09, "log": true}}');
INSERT INTO "trial_params" VALUES(2,1,'weightDecay',7.37333031946894434244e-03,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.00246, "high": 0.0221, "log": true}}');
INSERT INTO "trial_params" VALUES(3,1,'momentum',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": [0.9]}}');
INSERT INTO "trial_params" VALUES(4,1,'batchSize',64.0,'{"name": "IntDistribution", "attributes": {"log": true, "step": 1, "low": 32, "high": 128}}');
INSERT INTO "trial_params" VALUES(5,1,'labelSmoothing',0.15,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.3, "log": false}}');
INSERT INTO "trial_params" VALUES(6,1,'mixup',0.3,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.6, "log": false}}');
INSERT INTO "trial_params" VALUES(7,1,'colorJitter',0.3,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.6, "log": false}}');
INSERT INTO "trial_params" VALUES(8,1,'shift',0.08,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.16, "log": false}}');
INSERT INTO "trial_params" VALUES(9,2,'learningRate',1.05827011721190637066e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.01, "high": 0.09, "log": true}}');
INSERT INTO "trial_params" VALUES(10,2,'weightDecay',2.14818453014641239096e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.00246, "high": 0.0221, "log": true}}');
INSERT INTO "trial_params" VALUES(11,2,'momentum',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": [0.9]}}');
INSERT INTO "trial_params" VALUES(12,2,'batchSize',106.0,'{"name": "IntDistribution", "attributes": {"log": true, "step": 1, "low": 32, "high": 128}}');
INSERT INTO "trial_params" VALUES(13,2,'labelSmoothing',2.70463099167195138161e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.3, "log": false}}');
INSERT INTO "trial_params" VALUES(14,2,'mixup',1.30914873267362952269e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.6, "log": false}}');
INSERT INTO "trial_params" VALUES(15,2,'colorJitter',4.2248620524744223692e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.6, "log": false}}');
INSERT INTO "trial_params" VALUES(16,2,'shift',3.25688983217463229324e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.16, "log": false}}');
INSERT INTO "trial_params" VALUES(17,3,'learningRate',2.07842685712097893779e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.01, "high": 0.09, "log": true}}');
INSERT INTO "trial_params" VALUES(18,3,'weightDecay',5.22778505995118766142e-03,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.00246, "high": 0.0221, "log": true}}');
INSERT INTO "trial_params" VALUES(19,3,'momentum',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": [0.9]}}');
INSERT INTO "trial_params" VALUES(20,3,'batchSize',55.0,'{"name": "IntDistribution", "attributes": {"log": true, "step": 1, "low": 32, "high": 128}}');
INSERT INTO "trial_params" VALUES(21,3,'labelSmoothing',2.24491133001876730368e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.3, "log": false}}');
INSERT INTO "trial_params" VALUES(22,3,'mixup',2.35217876607743958672e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.6, "log": false}}');
INSERT INTO "trial_params" VALUES(23,3,'colorJitter',4.13302572250109134799e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.6, "log": false}}');
INSERT INTO "trial_params" VALUES(24,3,'shift',9.96104862710344429732e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.16, "log": false}}');
INSERT INTO "trial_params" VALUES(25,4,'learningRate',1.205958770764800278e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.01, "high": 0.09, "log": true}}');
INSERT INTO "trial_params" VALUES(26,4,'weightDecay',4.08209261110164048358e-03,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.00246, "high": 0.0221, "log": true}}');
INSERT INTO "trial_params" VALUES(27,4,'momentum',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": [0.9]}}');
INSERT INTO "trial_params" VALUES(28,4,'batchSize',102.0,'{"name": "IntDistribution", "attributes": {"log": true, "step": 1, "low": 32, "high": 128}}');
INSERT INTO "trial_params" VALUES(29,4,'labelSmoothing',5.42139978401902158933e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.3, "log": false}}');
INSERT INTO "trial_params" VALUES(30,4,'mixup',0.139140258622831,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.6, "log": false}}');
INSERT INTO "trial_params" VALUES(31,4,'colorJitter',1.4323368626526516989e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.6, "log": false}}');
INSERT INTO "trial_params" VALUES(32,4,'shift',1.3277272978877827092e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.16, "log": false}}');
INSERT INTO "trial_params" VALUES(33,5,'learningRate',0.0779680130467634,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.01, "high": 0.09, "log": true}}');
INSERT INTO "trial_params" VALUES(34,5,'weightDecay',4.80759900660890360235e-03,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.00246, "high": 0.0221, "log": true}}');
INSERT INTO "trial_params" VALUES(35,5,'momentum',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": [0.9]}}');
INSERT INTO "trial_params" VALUES(36,5,'batchSize',126.0,'{"name": "IntDistribution", "attributes": {"log": true, "step": 1, "low": 32, "high": 128}}');
INSERT INTO "trial_params" VALUES(37,5,'labelSmoothing',5.13727229592121151235e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.3, "log": false}}');
INSERT INTO "trial_params" VALUES(38,5,'mixup',1.7849758497840376159e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.6, "log": false}}');
INSERT INTO "trial_params" VALUES(39,5,'colorJitter',0.484693959576814,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.6, "log": false}}');
INSERT INTO "trial_params" VALUES(40,5,'shift',9.6553301083534770477e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.16, "log": false}}');
INSERT INTO "trial_params" VALUES(41,6,'learningRate',1.14210196901205398439e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.01, "high": 0.09, "log": true}}');
INSERT INTO "trial_params" VALUES(42,6,'weightDecay',6.38239831430165160952e-03,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.00246, "high": 0.0221, "log": true}}');
INSERT INTO "trial_params" VALUES(43,6,'momentum',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": [0.9]}}');
INSERT INTO "trial_params" VALUES(44,6,'batchSize',76.0,'{"name": "IntDistribution", "attributes": {"log": true, "step": 1, "low": 32, "high": 128}}');
INSERT INTO "trial_params" VALUES(45,6,'labelSmoothing',2.98300271544043038574e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.3, "log": false}}');
INSERT INTO "trial_params" VALUES(46,6,'mixup',5.80387444628841731031e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.6, "log": false}}');
INSERT INTO "trial_params" VALUES(47,6,'colorJitter',3.31613053141817520907e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.6, "log": false}}');
INSERT INTO "trial_params" VALUES(48,6,'shift',1.74079730654037936887e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.16, "log": false}}');
INSERT INTO "trial_params" VALUES(49,7,'learningRate',4.48276892596232365284e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.01, "high": 0.09, "log": true}}');
INSERT INTO "trial_params" VALUES(50,7,'weightDecay',5.00522087878065100735e-03,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.00246, "high": 0.0221, "log": true}}');
INSERT INTO "trial_params" VALUES(51,7,'momentum',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": [0.9]}}');
INSERT INTO "trial_params" VALUES(52,7,'batchSize',74.0,'{"name": "IntDistribution", "attributes": {"log": true, "step": 1, "low": 32, "high": 128}}');
INSERT INTO "trial_params" VALUES(53,7,'labelSmoothing',1.07639439964998570586e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.3, "log": false}}');
INSERT INTO "trial_params" VALUES(54,7,'mixup',2.93408005572722563325e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.6, "log": false}}');
INSERT INTO "trial_params" VALUES(55,7,'colorJitter',4.4119198945119880717e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.6, "log": false}}');
INSERT INTO "trial_params" VALUES(56,7,'shift',6.54138530604065626672e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.16, "log": false}}');
INSERT INTO "trial_params" VALUES(57,8,'learningRate',7.08147343748827262643e-02,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.01, "high": 0.09, "log": true}}');
INSERT INTO "trial_params" VALUES(58,8,'weightDecay',6.15941235476017822508e-03,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.00246, "high": 0.0221, "log": true}}');
INSERT INTO "trial_params" VALUES(59,8,'momentum',0.0,'{"name": "CategoricalDistribution", "attributes": {"choices": [0.9]}}');
INSERT INTO "trial_params" VALUES(60,8,'batchSize',79.0,'{"name": "IntDistribution", "attributes": {"log": true, "step": 1, "low": 32, "high": 128}}');
INSERT INTO "trial_params" VALUES(61,8,'labelSmoothing',1.2255795875744698864e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.3, "log": false}}');
INSERT INTO "trial_params" VALUES(62,8,'mixup',2.26233261710358402041e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.6, "log": false}}');
INSERT INTO "trial_params" VALUES(63,8,'colorJitter',4.38566292599263218843e-01,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.6, "log": false}}');
INSERT INTO "trial_params" VALUES(64,8,'shift',0.0937445232182077,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 0.16, "log": false}}');
CREATE TABLE trial_system_attributes (
	trial_system_attribute_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (trial_system_attribute_id), 
	UNIQUE (trial_id, "key"), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
CREATE TABLE trial_user_attributes (
	trial_user_attribute_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (trial_user_attribute_id), 
	UNIQUE (trial_id, "key"), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_user_attributes" VALUES(1,1,'boss','{"version": 1, "stage": "Warmup", "assignment": {"task": "Classification", "dataset": {"name": "digits", "validation": 0.1, "splitSeed": 0, "selectOn": "Validation"}, "model": {"name": "convnet"}, "metric": {"name": "accuracy"}, "training": {"epochs": 2, "optimizer": {"name": "sgd", "nesterov": false}, "schedule": {"name": "cosine", "interval": "Epoch"}, "selectEpoch": "Best", "augmentation": {"cropPadding": 0, "flip": false, "cutout": 0}}, "version": 1, "trial": 0, "seed": 1813382118, "parameters": {"learningRate": 0.029999999999999995, "weightDecay": 0.007373330319468944, "momentum": 0.9, "batchSize": 64, "labelSmoothing": 0.15, "mixup": 0.3, "colorJitter": 0.3, "shift": 0.08}, "regularizers": {"shift": 0.08, "resizedCrop": 0.0, "colorJitter": 0.3, "cutout": 0.0, "labelSmoothing": 0.15, "mixup": 0.3}}, "attempts": [{"key": "trial-0/1-adda1daa", "assignment": "sha256:6faa191caacf8b1a6faf37c555d9c0420d815798715401197adf7ceaadda1daa", "revision": "sha256:7eac90c5873e0d72633de4bf6fe1e5021b1b1d67b9352f2f3da235412c3a6e3b", "startedAt": "2026-01-01T12:00:01Z", "launched": true, "endedAt": "2026-01-01T12:00:02Z"}], "outcome": {"state": "Succeeded", "score": 0.029999999999999995, "weights": "sha256:879427dd31057f9271cd919a29397bad0bc3de8192b992660d616ae12f2e5a63", "seconds": 1.0}}');
INSERT INTO "trial_user_attributes" VALUES(2,1,'trial','0');
INSERT INTO "trial_user_attributes" VALUES(3,1,'student','null');
INSERT INTO "trial_user_attributes" VALUES(4,1,'teacher','null');
INSERT INTO "trial_user_attributes" VALUES(5,2,'boss','{"version": 1, "stage": "Warmup", "assignment": {"task": "Classification", "dataset": {"name": "digits", "validation": 0.1, "splitSeed": 0, "selectOn": "Validation"}, "model": {"name": "convnet"}, "metric": {"name": "accuracy"}, "training": {"epochs": 2, "optimizer": {"name": "sgd", "nesterov": false}, "schedule": {"name": "cosine", "interval": "Epoch"}, "selectEpoch": "Best", "augmentation": {"cropPadding": 0, "flip": false, "cutout": 0}}, "version": 1, "trial": 1, "seed": 1813382119, "parameters": {"learningRate": 0.010582701172119064, "weightDecay": 0.021481845301464124, "momentum": 0.9, "batchSize": 106, "labelSmoothing": 0.027046309916719514, "mixup": 0.13091487326736295, "colorJitter": 0.42248620524744224, "shift": 0.03256889832174632}, "regularizers": {"shift": 0.03256889832174632, "resizedCrop": 0.0, "colorJitter": 0.42248620524744224, "cutout": 0.0, "labelSmoothing": 0.027046309916719514, "mixup": 0.13091487326736295}}, "attempts": [{"key": "trial-1/1-f6c7ffc4", "assignment": "sha256:274e854113448bed7c4105cb2beda027e723dd4a2ad13dd0bf470e2ff6c7ffc4", "revision": "sha256:7eac90c5873e0d72633de4bf6fe1e5021b1b1d67b9352f2f3da235412c3a6e3b", "startedAt": "2026-01-01T12:00:01Z", "launched": true, "runningSince": "2026-01-01T12:00:02Z", "endedAt": "2026-01-01T12:00:03Z", "seconds": 0.0, "heldSeconds": 0.0}], "outcome": {"state": "Succeeded", "score": 0.010582701172119064, "weights": "sha256:b84c159805d6c1054d943e682f563cbabbabb312c6fea495f866955f7139b744", "seconds": 1.0}}');
INSERT INTO "trial_user_attributes" VALUES(6,2,'trial','1');
INSERT INTO "trial_user_attributes" VALUES(7,2,'student','null');
INSERT INTO "trial_user_attributes" VALUES(8,2,'teacher','null');
INSERT INTO "trial_user_attributes" VALUES(9,3,'boss','{"version": 1, "stage": "Warmup", "assignment": {"task": "Classification", "dataset": {"name": "digits", "validation": 0.1, "splitSeed": 0, "selectOn": "Validation"}, "model": {"name": "convnet"}, "metric": {"name": "accuracy"}, "training": {"epochs": 2, "optimizer": {"name": "sgd", "nesterov": false}, "schedule": {"name": "cosine", "interval": "Epoch"}, "selectEpoch": "Best", "augmentation": {"cropPadding": 0, "flip": false, "cutout": 0}}, "version": 1, "trial": 2, "seed": 1813382120, "parameters": {"learningRate": 0.02078426857120979, "weightDecay": 0.005227785059951188, "momentum": 0.9, "batchSize": 55, "labelSmoothing": 0.22449113300187673, "mixup": 0.23521787660774396, "colorJitter": 0.41330257225010913, "shift": 0.09961048627103444}, "regularizers": {"shift": 0.09961048627103444, "resizedCrop": 0.0, "colorJitter": 0.41330257225010913, "cutout": 0.0, "labelSmoothing": 0.22449113300187673, "mixup": 0.23521787660774396}}, "attempts": [{"key": "trial-2/1-34da48cd", "assignment": "sha256:d2be4f316996ce671f7c48275d2473180a0788223e470931cfa51b6b34da48cd", "revision": "sha256:7eac90c5873e0d72633de4bf6fe1e5021b1b1d67b9352f2f3da235412c3a6e3b", "startedAt": "2026-01-01T12:00:02Z", "launched": true, "runningSince": "2026-01-01T12:00:03Z", "endedAt": "2026-01-01T12:00:04Z", "seconds": 0.0, "heldSeconds": 0.0}], "outcome": {"state": "Succeeded", "score": 0.02078426857120979, "weights": "sha256:9b251c0c5962f1324f9f4849c96037f474fb21cb064be6b46eb651889ec8d060", "seconds": 1.0}}');
INSERT INTO "trial_user_attributes" VALUES(10,3,'trial','2');
INSERT INTO "trial_user_attributes" VALUES(11,3,'student','null');
INSERT INTO "trial_user_attributes" VALUES(12,3,'teacher','null');
INSERT INTO "trial_user_attributes" VALUES(13,4,'boss','{"version": 1, "stage": "Warmup", "assignment": {"task": "Classification", "dataset": {"name": "digits", "validation": 0.1, "splitSeed": 0, "selectOn": "Validation"}, "model": {"name": "convnet"}, "metric": {"name": "accuracy"}, "training": {"epochs": 2, "optimizer": {"name": "sgd", "nesterov": false}, "schedule": {"name": "cosine", "interval": "Epoch"}, "selectEpoch": "Best", "augmentation": {"cropPadding": 0, "flip": false, "cutout": 0}}, "version": 1, "trial": 3, "seed": 1813382121, "parameters": {"learningRate": 0.012059587707648003, "weightDecay": 0.0040820926111016405, "momentum": 0.9, "batchSize": 102, "labelSmoothing": 0.054213997840190216, "mixup": 0.139140258622831, "colorJitter": 0.14323368626526517, "shift": 0.13277272978877827}, "regularizers": {"shift": 0.13277272978877827, "resizedCrop": 0.0, "colorJitter": 0.14323368626526517, "cutout": 0.0, "labelSmoothing": 0.054213997840190216, "mixup": 0.139140258622831}}, "attempts": [{"key": "trial-3/1-8956a948", "assignment": "sha256:e49224f26faa48eb90614b47b235b8b4b2d54efeff62b54f2eba11608956a948", "revision": "sha256:7eac90c5873e0d72633de4bf6fe1e5021b1b1d67b9352f2f3da235412c3a6e3b", "startedAt": "2026-01-01T12:00:03Z", "launched": true, "runningSince": "2026-01-01T12:00:04Z", "endedAt": "2026-01-01T12:00:05Z", "seconds": 0.0, "heldSeconds": 0.0}], "outcome": {"state": "Succeeded", "score": 0.012059587707648003, "weights": "sha256:cfa663272886f48aae57fc6062e9abef71ad03fc8f2f58f0d5b1adbf8d3eb27b", "seconds": 1.0}}');
INSERT INTO "trial_user_attributes" VALUES(14,4,'trial','3');
INSERT INTO "trial_user_attributes" VALUES(15,4,'student','null');
INSERT INTO "trial_user_attributes" VALUES(16,4,'teacher','null');
INSERT INTO "trial_user_attributes" VALUES(17,5,'boss','{"version": 1, "stage": "Warmup", "assignment": {"task": "Classification", "dataset": {"name": "digits", "validation": 0.1, "splitSeed": 0, "selectOn": "Validation"}, "model": {"name": "convnet"}, "metric": {"name": "accuracy"}, "training": {"epochs": 2, "optimizer": {"name": "sgd", "nesterov": false}, "schedule": {"name": "cosine", "interval": "Epoch"}, "selectEpoch": "Best", "augmentation": {"cropPadding": 0, "flip": false, "cutout": 0}}, "version": 1, "trial": 4, "seed": 1813382122, "parameters": {"learningRate": 0.0779680130467634, "weightDecay": 0.004807599006608904, "momentum": 0.9, "batchSize": 126, "labelSmoothing": 0.051372722959212115, "mixup": 0.17849758497840376, "colorJitter": 0.484693959576814, "shift": 0.09655330108353477}, "regularizers": {"shift": 0.09655330108353477, "resizedCrop": 0.0, "colorJitter": 0.484693959576814, "cutout": 0.0, "labelSmoothing": 0.051372722959212115, "mixup": 0.17849758497840376}}, "attempts": [{"key": "trial-4/1-48085901", "assignment": "sha256:280b8162a2d60815d12eda85d4f1afeb0851a69f4f9d255742f1b67148085901", "revision": "sha256:7eac90c5873e0d72633de4bf6fe1e5021b1b1d67b9352f2f3da235412c3a6e3b", "startedAt": "2026-01-01T12:00:04Z", "launched": true, "runningSince": "2026-01-01T12:00:05Z", "endedAt": "2026-01-01T12:00:06Z", "seconds": 0.0, "heldSeconds": 0.0}], "outcome": {"state": "Succeeded", "score": 0.0779680130467634, "weights": "sha256:906eea55f0c4756594f0773f5dc3f2c3c534aeb2c5164e56a79e509f0c0eac22", "seconds": 1.0}}');
INSERT INTO "trial_user_attributes" VALUES(18,5,'trial','4');
INSERT INTO "trial_user_attributes" VALUES(19,5,'student','null');
INSERT INTO "trial_user_attributes" VALUES(20,5,'teacher','null');
INSERT INTO "trial_user_attributes" VALUES(21,6,'boss','{"version": 1, "stage": "Warmup", "assignment": {"task": "Classification", "dataset": {"name": "digits", "validation": 0.1, "splitSeed": 0, "selectOn": "Validation"}, "model": {"name": "convnet"}, "metric": {"name": "accuracy"}, "training": {"epochs": 2, "optimizer": {"name": "sgd", "nesterov": false}, "schedule": {"name": "cosine", "interval": "Epoch"}, "selectEpoch": "Best", "augmentation": {"cropPadding": 0, "flip": false, "cutout": 0}}, "version": 1, "trial": 5, "seed": 1813382123, "parameters": {"learningRate": 0.01142101969012054, "weightDecay": 0.006382398314301652, "momentum": 0.9, "batchSize": 76, "labelSmoothing": 0.29830027154404304, "mixup": 0.5803874446288417, "colorJitter": 0.03316130531418175, "shift": 0.017407973065403794}, "regularizers": {"shift": 0.017407973065403794, "resizedCrop": 0.0, "colorJitter": 0.03316130531418175, "cutout": 0.0, "labelSmoothing": 0.29830027154404304, "mixup": 0.5803874446288417}}, "attempts": [{"key": "trial-5/1-0b191da7", "assignment": "sha256:cde0a6dd19df8f3df2665abdeabe3750c5346e1dae8af25e2aadeac50b191da7", "revision": "sha256:7eac90c5873e0d72633de4bf6fe1e5021b1b1d67b9352f2f3da235412c3a6e3b", "startedAt": "2026-01-01T12:00:05Z", "launched": true, "runningSince": "2026-01-01T12:00:06Z", "endedAt": "2026-01-01T12:00:07Z", "seconds": 0.0, "heldSeconds": 0.0}], "outcome": {"state": "Succeeded", "score": 0.01142101969012054, "weights": "sha256:6d49d05705efa50c8388336b919ecc4ce0194a29c236d513b30e3a4f8b2e8d63", "seconds": 1.0}}');
INSERT INTO "trial_user_attributes" VALUES(22,6,'trial','5');
INSERT INTO "trial_user_attributes" VALUES(23,6,'student','null');
INSERT INTO "trial_user_attributes" VALUES(24,6,'teacher','null');
INSERT INTO "trial_user_attributes" VALUES(25,7,'boss','{"version": 1, "stage": "Distillation", "assignment": {"task": "Classification", "dataset": {"name": "digits", "validation": 0.1, "splitSeed": 0, "selectOn": "Validation"}, "model": {"name": "convnet"}, "metric": {"name": "accuracy"}, "training": {"epochs": 6, "optimizer": {"name": "sgd", "nesterov": false}, "schedule": {"name": "cosine", "interval": "Epoch"}, "selectEpoch": "Best", "augmentation": {"cropPadding": 0, "flip": false, "cutout": 0}}, "version": 1, "trial": 6, "seed": 1813382124, "parameters": {"learningRate": 0.044827689259623237, "weightDecay": 0.005005220878780651, "momentum": 0.9, "batchSize": 74, "labelSmoothing": 0.10763943996499857, "mixup": 0.29340800557272256, "colorJitter": 0.4411919894511988, "shift": 0.06541385306040656}, "student": {"trial": 4, "score": 0.0779680130467634, "key": "trial-4/1-48085901/model.safetensors", "digest": "sha256:906eea55f0c4756594f0773f5dc3f2c3c534aeb2c5164e56a79e509f0c0eac22"}, "regularizers": {"shift": 0.06541385306040656, "resizedCrop": 0.0, "colorJitter": 0.4411919894511988, "cutout": 0.0, "labelSmoothing": 0.10763943996499857, "mixup": 0.29340800557272256}}, "attempts": [{"key": "trial-6/1-da9a5162", "assignment": "sha256:0201ae2c08bda07512e8bbe4886fa3e9e9a723a29a7903a4907e2df0da9a5162", "revision": "sha256:7eac90c5873e0d72633de4bf6fe1e5021b1b1d67b9352f2f3da235412c3a6e3b", "startedAt": "2026-01-01T12:00:06Z", "launched": true, "runningSince": "2026-01-01T12:00:07Z"}]}');
INSERT INTO "trial_user_attributes" VALUES(26,7,'trial','6');
INSERT INTO "trial_user_attributes" VALUES(27,7,'student','4');
INSERT INTO "trial_user_attributes" VALUES(28,7,'teacher','null');
INSERT INTO "trial_user_attributes" VALUES(29,8,'boss','{"version": 1, "stage": "Distillation", "assignment": {"task": "Classification", "dataset": {"name": "digits", "validation": 0.1, "splitSeed": 0, "selectOn": "Validation"}, "model": {"name": "convnet"}, "metric": {"name": "accuracy"}, "training": {"epochs": 6, "optimizer": {"name": "sgd", "nesterov": false}, "schedule": {"name": "cosine", "interval": "Epoch"}, "selectEpoch": "Best", "augmentation": {"cropPadding": 0, "flip": false, "cutout": 0}}, "version": 1, "trial": 7, "seed": 1813382125, "parameters": {"learningRate": 0.07081473437488273, "weightDecay": 0.006159412354760178, "momentum": 0.9, "batchSize": 79, "labelSmoothing": 0.12255795875744699, "mixup": 0.2262332617103584, "colorJitter": 0.4385662925992632, "shift": 0.0937445232182077}, "student": {"trial": 4, "score": 0.0779680130467634, "key": "trial-4/1-48085901/model.safetensors", "digest": "sha256:906eea55f0c4756594f0773f5dc3f2c3c534aeb2c5164e56a79e509f0c0eac22"}, "regularizers": {"shift": 0.0937445232182077, "resizedCrop": 0.0, "colorJitter": 0.4385662925992632, "cutout": 0.0, "labelSmoothing": 0.12255795875744699, "mixup": 0.2262332617103584}}, "attempts": [{"key": "trial-7/1-ed27bda1", "assignment": "sha256:434439c55e176f3e27fe0a4d1ab861434c098b743e9c4d84ec79584eed27bda1", "revision": "sha256:7eac90c5873e0d72633de4bf6fe1e5021b1b1d67b9352f2f3da235412c3a6e3b", "startedAt": "2026-01-01T12:00:07Z", "launched": true}]}');
INSERT INTO "trial_user_attributes" VALUES(30,8,'trial','7');
INSERT INTO "trial_user_attributes" VALUES(31,8,'student','4');
INSERT INTO "trial_user_attributes" VALUES(32,8,'teacher','null');
CREATE TABLE trial_values (
	trial_value_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	objective INTEGER NOT NULL, 
	value FLOAT, 
	value_type VARCHAR(7) NOT NULL, 
	PRIMARY KEY (trial_value_id), 
	UNIQUE (trial_id, objective), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_values" VALUES(1,1,0,2.99999999999999954203e-02,'FINITE');
INSERT INTO "trial_values" VALUES(2,2,0,1.05827011721190637066e-02,'FINITE');
INSERT INTO "trial_values" VALUES(3,3,0,2.07842685712097893779e-02,'FINITE');
INSERT INTO "trial_values" VALUES(4,4,0,1.205958770764800278e-02,'FINITE');
INSERT INTO "trial_values" VALUES(5,5,0,0.0779680130467634,'FINITE');
INSERT INTO "trial_values" VALUES(6,6,0,1.14210196901205398439e-02,'FINITE');
CREATE TABLE trials (
	trial_id INTEGER NOT NULL, 
	number INTEGER, 
	study_id INTEGER, 
	state VARCHAR(8) NOT NULL, 
	datetime_start DATETIME, 
	datetime_complete DATETIME, 
	PRIMARY KEY (trial_id), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "trials" VALUES(1,0,1,'COMPLETE','2026-12-31 15:09:17.568937','2026-12-31 15:09:18.400504');
INSERT INTO "trials" VALUES(2,1,1,'COMPLETE','2026-12-31 15:09:17.920442','2026-12-31 15:09:18.946327');
INSERT INTO "trials" VALUES(3,2,1,'COMPLETE','2026-12-31 15:09:18.532693','2026-12-31 15:09:19.501669');
INSERT INTO "trials" VALUES(4,3,1,'COMPLETE','2026-12-31 15:09:19.075629','2026-12-31 15:09:19.942609');
INSERT INTO "trials" VALUES(5,4,1,'COMPLETE','2026-12-31 15:09:19.631710','2026-12-31 15:09:20.400119');
INSERT INTO "trials" VALUES(6,5,1,'COMPLETE','2026-12-31 15:09:20.052119','2026-12-31 15:09:20.818452');
INSERT INTO "trials" VALUES(7,0,2,'RUNNING','2026-12-31 15:09:20.544404',NULL);
INSERT INTO "trials" VALUES(8,1,2,'RUNNING','2026-12-31 15:09:20.902339',NULL);
CREATE TABLE version_info (
	version_info_id INTEGER NOT NULL, 
	schema_version INTEGER, 
	library_version VARCHAR(256), 
	PRIMARY KEY (version_info_id), 
	CHECK (version_info_id=1)
);
INSERT INTO "version_info" VALUES(1,12,'5.1.0');
CREATE UNIQUE INDEX ix_studies_study_name ON studies (study_name);
CREATE INDEX ix_trials_study_id ON trials (study_id);
COMMIT;
